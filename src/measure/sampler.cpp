#include "measure/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "measure/batches.hpp"
#include "process/global_lock.hpp"
#include "util/errors.hpp"

namespace regress {
namespace {

thread_local Slot* task_slot = nullptr;

}  // namespace

double steady_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Sampler::Sampler(const Sampling& sampling, const Budget& budget, Clock clock)
    : sampling_(sampling),
      budget_(budget),
      clock_(std::move(clock)),
      random_(sampling.seed),
      paddings_(~sampling.seed) {}

Slot& Sampler::slot() {
    return task_slot != nullptr ? *task_slot : own_slot();
}

void Sampler::spread(std::size_t count, const std::function<void(std::size_t)>& task) {
    if (task_slot != nullptr) {
        for (std::size_t index = 0; index < count; ++index) task(index);
        return;
    }
    executor_->spread(count, [&](std::size_t index, Slot& given) {
        const auto leave = [this](Slot* left) {
            promised_.erase(left->serial());
            task_slot = nullptr;
        };
        const std::unique_ptr<Slot, decltype(leave)> at_last(task_slot = &given, leave);
        promised_[given.serial()] = 0;
        task(index);
    });
}

void Sampler::when_warm(SideRunner& a, SideRunner& b, std::size_t runs,
                        const std::function<void(const Placement&)>& take) {
    spread(1, [&](std::size_t) {
        const Descriptor lock = lock_machine_();
        const std::size_t warmups = warmups_due(a) + (&a != &b ? warmups_due(b) : 0);
        if (!promise(runs + warmups) || !warm_up(a) || !warm_up(b)) return;
        const Placement placement = place(a, b);
        take(placement);
        note_placement(placement, a, b);
    });
}

std::optional<std::pair<Sample, Sample>> Sampler::pair(SideRunner& a, SideRunner& b) {
    std::optional<std::pair<Sample, Sample>> samples;
    when_warm(a, b, 2, [&](const Placement& placement) {
        const bool b_first = random_.coin();
        samples = b_first ? run_in_order(b, a, placement) : run_in_order(a, b, placement);
        samples->first.ran_first = true;
        if (b_first) std::swap(samples->first, samples->second);
    });
    return samples;
}

std::optional<Sample> Sampler::single(SideRunner& side) {
    std::optional<Sample> sample;
    when_warm(side, side, 1, [&](const Placement& placement) { sample = run(side, placement); });
    return sample;
}

std::optional<std::pair<Sample, bool>> Sampler::either(SideRunner& a, SideRunner& b) {
    std::optional<std::pair<Sample, bool>> drawn;
    when_warm(a, b, 1, [&](const Placement& placement) {
        const bool is_b = random_.coin();
        drawn.emplace(run(is_b ? b : a, placement), is_b);
    });
    return drawn;
}

// The places of the benchmarks that are warm, as far as the budget covers a sample of each.
std::vector<std::size_t> Sampler::ready_for_batch(const std::vector<Benchmark*>& benchmarks,
                                                  std::vector<BatchResult>& results) {
    std::vector<std::size_t> ready;
    std::size_t runs = 0;
    for (std::size_t i = 0; i < benchmarks.size(); ++i) {
        const std::vector<SideRunner*> sides = benchmarks[i]->sides();
        std::size_t warmups = 0;
        for (const SideRunner* side : sides) warmups += warmups_due(*side);
        if (!promise(runs + warmups + sides.size())) break;
        try {
            if (!std::ranges::all_of(sides, [&](SideRunner* side) { return warm_up(*side); })) break;
            ready.push_back(i);
            runs += sides.size();
        } catch (const Failure&) {
            results[i].failure = std::current_exception();
        }
    }
    promise(runs);
    return ready;
}

BatchResult Sampler::sample_of(Benchmark& benchmark) {
    try {
        if (!benchmark.b.runner) {
            const auto sample = single(benchmark.a);
            return sample ? BatchResult{{*sample}} : BatchResult();
        }
        const auto samples = pair(benchmark.a, benchmark.b);
        return samples ? BatchResult{{samples->first, samples->second}} : BatchResult();
    } catch (const Failure&) {
        return {.failure = std::current_exception()};
    }
}

std::vector<BatchResult> Sampler::batch(const std::vector<Benchmark*>& benchmarks) {
    if (benchmarks.size() == 1) return {sample_of(*benchmarks.front())};
    std::vector<BatchResult> results;
    spread(1, [&](std::size_t) {
        const Descriptor lock = lock_machine_();
        results.assign(benchmarks.size(), {});
        const std::vector<std::size_t> ready = ready_for_batch(benchmarks, results);
        if (ready.empty()) return;
        std::vector<Benchmark*> chosen(ready.size());
        std::ranges::transform(ready, chosen.begin(), [&](std::size_t i) { return benchmarks[i]; });
        // A GPU's runtime has threads of its own, so a batch is not pinned unless the user says so.
        const Placement placement{.cpus = sampling_of(chosen.front()->a).cpus.value_or(Cpus()),
                                  .slot = &slot()};
        std::vector<BatchResult> taken;
        spend_time_on([&] { taken = run_batch(chosen, padded(placement), random_); });
        for (std::size_t i = 0; i < ready.size(); ++i) {
            const std::vector<SideRunner*> sides = chosen[i]->sides();
            if (taken[i].failure) ++runs_;
            for (std::size_t side = 0; side < taken[i].samples.size(); ++side)
                account(*sides[side], taken[i].samples[side]);
            note_placement(placement, *sides.front(), *sides.back());
            results[ready[i]] = std::move(taken[i]);
        }
    });
    return results;
}

void Sampler::try_out(SideRunner& side) {
    spread(1, [&](std::size_t) {
        const Descriptor lock = lock_machine_();
        run(side, place(side, side));
    });
}

bool Sampler::promise(std::size_t runs) {
    std::size_t to_others = 0;
    for (const auto& [serial, promised] : promised_) to_others += serial != slot().serial() ? promised : 0;
    const bool is_covered = affords(to_others + runs);
    promised_[slot().serial()] = is_covered ? runs : 0;
    return is_covered;
}

// Failed work costs time too. Slots that work at the same time spend the same seconds.
void Sampler::spend_time_on(const std::function<void()>& work) {
    const auto spend = [this, start = clock_()] {
        seconds_ += (clock_() - start) / static_cast<double>(std::max<std::size_t>(promised_.size(), 1));
    };
    try {
        work();
    } catch (const Failure&) {
        spend();
        throw;
    }
    spend();
}

bool Sampler::charge(std::size_t runs, double seconds) {
    if (!affords(runs)) return false;
    runs_ += runs;
    seconds_ += seconds;
    random_.coin();  // that pair's, which must not order another
    return true;
}

bool Sampler::affords(std::size_t runs) const {
    return runs_ + runs <= budget_.runs && (seconds_ < budget_.seconds || runs_ < budget_.least_runs);
}

std::size_t Sampler::warmups_due(const SideRunner& side) const {
    const std::size_t warmups = sampling_of(side).warmups;
    const auto done = side.runs_by_slot.find(slot().serial());
    return warmups - (done != side.runs_by_slot.end() ? std::min(warmups, done->second) : 0);
}

const Sampling& Sampler::sampling_of(const SideRunner& side) const {
    return side.sampling ? *side.sampling : sampling_;
}

double Sampler::share_spent() const {
    return std::max(static_cast<double>(runs_) / static_cast<double>(budget_.runs),
                    seconds_ / budget_.seconds);
}

bool Sampler::warm_up(SideRunner& side) {
    while (warmups_due(side) > 0) {
        if (!affords(1)) return false;
        run(side, place(side, side));
    }
    return true;
}

// Cores differ in speed, so a pair shares one. A first run goes free, to show whether one core is enough.
Placement Sampler::place(const SideRunner& a, const SideRunner& b) {
    if (const auto& cpus = sampling_of(b).cpus) return {.cpus = *cpus, .slot = &slot()};
    if (a.runs == 0 || b.runs == 0) return {.watch_cores = true, .slot = &slot()};
    if (a.several_cores || b.several_cores) return {.slot = &slot()};
    if (keeps_core_ && !kept_core_ && executor_->is_here()) kept_core_ = slot().cpu();
    return {.cpus = {kept_core_.value_or(slot().cpu())}, .slot = &slot()};
}

void Sampler::note_placement(const Placement& placement, const SideRunner& a, const SideRunner& b) {
    if (sampling_of(b).cpus) {
        if (!placement.cpus.empty()) chosen_cpus_.insert(placement.cpus);
        return;
    }
    some_pinned_ = some_pinned_ || !placement.cpus.empty();
    some_on_several_cores_ = some_on_several_cores_ || a.several_cores || b.several_cores;
}

// Without address randomisation, the length of a side's name alone would decide how its stack is aligned.
Placement Sampler::padded(Placement placement) {
    constexpr std::size_t page = 4096;
    placement.padding = paddings_.below(page);
    return placement;
}

Sample Sampler::run_off_the_clock(SideRunner& side, const Placement& placement) {
    try {
        Sample sample = side.runner->run(placement);
        account(side, sample);
        return sample;
    } catch (const Failure&) {
        ++runs_;
        side.failed = true;
        throw;
    }
}

Sample Sampler::run(SideRunner& side, const Placement& placement) {
    Sample sample;
    spend_time_on([&] { sample = run_off_the_clock(side, padded(placement)); });
    return sample;
}

std::pair<Sample, Sample> Sampler::run_in_order(SideRunner& first, SideRunner& second,
                                                const Placement& placement) {
    std::optional<std::pair<Sample, Sample>> shared;
    try {
        spend_time_on([&] { shared = first.runner->run_with(*second.runner, padded(placement)); });
    } catch (const Failure&) {
        first.failed = second.failed = true;
        throw;
    }
    if (shared) {
        account(first, shared->first);
        account(second, shared->second);
        return std::move(*shared);
    }
    if (executor_->runs_pairs_at_once() && !first.several_cores && !second.several_cores)
        return run_at_once(first, second);
    Sample earlier = run(first, placement);
    return {std::move(earlier), run(second, placement)};
}

// The coin then decides who gets which core. The first and the last CPU are seldom threads of one core.
std::pair<Sample, Sample> Sampler::run_at_once(SideRunner& first, SideRunner& second) {
    const Cpus cpus = sampling_of(second).cpus.value_or(allowed_cpus());
    const std::array sides{&first, &second};
    const std::array places{padded({.cpus = {*cpus.begin()}, .slot = &executor_->pair_slot(0)}),
                            padded({.cpus = {*cpus.rbegin()}, .slot = &executor_->pair_slot(1)})};
    std::array<Sample, 2> samples;
    spend_time_on([&] {
        run_concurrently(2, [&](std::size_t pair_slot) {
            samples.at(pair_slot) = run_off_the_clock(*sides.at(pair_slot), places.at(pair_slot));
        });
    });
    some_at_once_ = true;
    return {std::move(samples[0]), std::move(samples[1])};
}

void Sampler::account(SideRunner& side, Sample& sample) {
    sample.node = slot().node();
    std::size_t& promised = promised_[slot().serial()];
    promised -= std::min<std::size_t>(promised, 1);
    ++side.runs_by_slot[slot().serial()];
    ++runs_;
    ++side.runs;
    side.several_cores = side.several_cores || sample.several_cores;
    notes_.insert(sample.notes.begin(), sample.notes.end());
}

std::string Sampler::placement_note() const {
    if (some_at_once_)
        return fmt::format("A and B ran at once{}, which assumes that neither slows the other.",
                           some_on_several_cores_ ? " unless they use several cores" : " on two cores");
    if (!chosen_cpus_.empty()) {
        return chosen_cpus_.size() > 1 || some_pinned_ || some_on_several_cores_
                   ? "Some benchmarks were kept to the CPUs that the config names."
                   : fmt::format("Runs were kept to CPU {}.", fmt::join(*chosen_cpus_.begin(), ","));
    }
    if (some_pinned_ && some_on_several_cores_)
        return "Benchmarks that use one core were pinned to one; the others were not.";
    if (some_pinned_)
        return "Runs were pinned to one core, as they used no more (--cpus all turns this off).";
    return some_on_several_cores_ ? "Runs were not pinned, as they use several cores." : "";
}

}  // namespace regress
