#include "measure/sampler.hpp"

#include <algorithm>
#include <array>

#include "measure/batches.hpp"
#include "process/global_lock.hpp"
#include "process/sliced_slots.hpp"
#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"

namespace regress::measure {
namespace {

thread_local process::Slot* task_slot = nullptr;

// Sides that share a build cannot both have their own layout in its place at once.
bool can_be_alive_at_once(const SideRunner& a, const SideRunner& b) {
    return std::ranges::none_of(a.substitutes,
                                [&](const auto& each) { return b.substitutes.contains(each.first); });
}

}  // namespace

Sampler::Sampler(const Sampling& sampling, const Budget& budget, Clock clock)
    : sampling_(sampling),
      budget_(budget, std::move(clock)),
      random_(sampling.seed),
      placer_(sampling.seed) {}

process::Slot& Sampler::slot() {
    return task_slot != nullptr ? *task_slot : process::own_slot();
}

void Sampler::spread(std::size_t count, const std::function<void(std::size_t)>& task) {
    if (task_slot != nullptr) {
        for (std::size_t index = 0; index < count; ++index) task(index);
        return;
    }
    executor_->spread(count, [&](std::size_t index, process::Slot& given) {
        const auto leave = [this](process::Slot* left) {
            budget_.release(left->serial());
            task_slot = nullptr;
        };
        const std::unique_ptr<process::Slot, decltype(leave)> at_last(task_slot = &given, leave);
        budget_.reserve(given.serial(), 0);
        task(index);
    });
}

void Sampler::when_warm(SideRunner& a, SideRunner& b, std::size_t runs,
                        const std::function<void(const Placement&)>& take) {
    spread(1, [&](std::size_t) {
        const Descriptor lock = lock_machine_();
        const std::size_t warmups = warmups_due(a) + (&a != &b ? warmups_due(b) : 0);
        if (!reserve(runs + warmups) || !warm_up(a, b) || !warm_up(b, a)) return;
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
        suggest_slices(a, b, *samples);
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

std::optional<Sample> Sampler::lone(SideRunner& side, const SideRunner& other) {
    std::optional<Sample> sample;
    spread(1, [&](std::size_t) {
        const Descriptor lock = lock_machine_();
        if (!reserve(1)) return;
        const SideRunner& beside = other.runs > 0 ? other : side;
        Placement placement =
            placer_.place_on_kept_core(beside, side, sampling_of(side).cpus, slot(), executor_->is_here());
        placement.time_limit = budget_.time_limit(std::max(side.longest_run, other.longest_run));
        sample = run(side, placement);
        note_placement(placement, side, other);
    });
    return sample;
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
        if (!reserve(runs + warmups + sides.size())) break;
        try {
            if (!std::ranges::all_of(sides, [&](SideRunner* side) { return warm_up(*side, *sides.front()); }))
                break;
            ready.push_back(i);
            runs += sides.size();
        } catch (const Failure&) {
            results[i].failure = std::current_exception();
        }
    }
    reserve(runs);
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
        std::vector<Benchmark*> chosen = transformed(ready, [&](std::size_t i) { return benchmarks[i]; });
        // A GPU's runtime has threads of its own, so a batch is not pinned unless the user says so.
        const Placement placement{.cpus = sampling_of(chosen.front()->a).cpus.value_or(process::Cpus()),
                                  .slot = &slot(),
                                  .time_limit = budget_.time_limit(0)};
        std::vector<BatchResult> taken;
        budget_.spend_time_on([&] { taken = run_batch(chosen, placer_.padded(placement), random_); });
        for (std::size_t i = 0; i < ready.size(); ++i) {
            const std::vector<SideRunner*> sides = chosen[i]->sides();
            if (taken[i].failure) budget_.spend(1);
            for (std::size_t side = 0; side < taken[i].samples.size(); ++side)
                account(*sides[side], taken[i].samples[side]);
            note_placement(placement, *sides.front(), *sides.back());
            results[ready[i]] = std::move(taken[i]);
        }
    });
    return results;
}

void Sampler::try_out(SideRunner& side, const SideRunner* other, const std::optional<trace::Tracing>& trace) {
    spread(1, [&](std::size_t) {
        const Descriptor lock = lock_machine_();
        Placement placement = place_alone(side, other != nullptr ? *other : side);
        placement.trace = trace;
        if (Sample sample = run(side, placement); trace) side.files = std::move(sample.files);
    });
}

process::Outcome Sampler::launch_untimed(const process::Command& command, double timeout) {
    process::Outcome outcome;
    spread(1, [&](std::size_t) {
        const Descriptor lock = lock_machine_();
        outcome = slot().launch(command, {.timeout = timeout});
    });
    return outcome;
}

bool Sampler::charge(std::size_t runs, double seconds) {
    if (!budget_.affords(runs)) return false;
    budget_.spend(runs, seconds);
    random_.coin();  // that pair's, which must not order another
    return true;
}

std::size_t Sampler::warmups_due(const SideRunner& side) const {
    const std::size_t warmups = sampling_of(side).warmups;
    const auto done = side.runs_by_slot.find(slot().serial());
    const std::size_t due = warmups - (done != side.runs_by_slot.end() ? std::min(warmups, done->second) : 0);
    const bool needs_plain_run =
        sampling_of(side).is_sliced && !side.profiling && side.slice_check.needs_plain_run();
    return std::max<std::size_t>(due, needs_plain_run ? 1 : 0);
}

const Sampling& Sampler::sampling_of(const SideRunner& side) const {
    return side.sampling ? *side.sampling : sampling_;
}

bool Sampler::warm_up(SideRunner& side, const SideRunner& other) {
    while (warmups_due(side) > 0) {
        if (!budget_.affords(1)) return false;
        run(side, place_alone(side, other));
    }
    return true;
}

Placement Sampler::place(const SideRunner& a, const SideRunner& b) {
    Placement placement = placer_.place(a, b, sampling_of(b).cpus, slot(), executor_->is_here());
    placement.time_limit = budget_.time_limit(std::max(a.longest_run, b.longest_run));
    return placement;
}

Placement Sampler::place_alone(const SideRunner& side, const SideRunner& other) {
    Placement placement = place(side, side);
    placement.time_limit = budget_.time_limit(std::max(side.longest_run, other.longest_run));
    return placement;
}

void Sampler::note_placement(const Placement& placement, const SideRunner& a, const SideRunner& b) {
    placer_.note(placement, sampling_of(b).cpus.has_value(), a.several_cores || b.several_cores);
}

Sample Sampler::run_off_the_clock(SideRunner& side, Placement placement) {
    placement.substitutes = side.substitutes;
    placement.profiling = side.profiling;
    try {
        Sample sample = side.runner->run(placement);
        account(side, sample);
        return sample;
    } catch (Failure& failure) {
        budget_.spend(1);
        failure.side = side.number;
        throw;
    }
}

Sample Sampler::run(SideRunner& side, const Placement& placement) {
    Placement own = placer_.padded(placement);
    const bool is_checked = sampling_of(side).is_sliced && !side.profiling;
    if (is_checked && side.slice_check.needs_trace() && !own.trace) own.trace.emplace();
    // A traced run waits for us, so it is not the one to set against a sliced run.
    process::WatchedSlot watched;
    if (is_checked && !own.trace && side.slice_check.needs_plain_run()) own.slot = &watched;
    Sample sample;
    const double seconds = budget_.spend_time_on([&] { sample = run_off_the_clock(side, own); });
    if (is_checked && own.trace) side.slice_check.add_trace(sample.files.value_or(trace::FileTrace()));
    if (own.slot == &watched && sample.benchmarks > 0)
        side.slice_check.add_plain(sample.values, watched.waits);
    side.longest_run = std::max(side.longest_run, seconds);
    return sample;
}

std::pair<Sample, Sample> Sampler::run_in_order(SideRunner& first, SideRunner& second,
                                                const Placement& placement) {
    if (sampling_of(second).is_sliced && !first.profiling && can_be_alive_at_once(first, second))
        return run_sliced(first, second, placement);
    // Sides in other layouts are other programs, and may be in one place. A profile is of one side.
    if (!first.substitutes.empty() || first.profiling) {
        Sample earlier = run(first, placement);
        return {std::move(earlier), run(second, placement)};
    }
    std::optional<std::pair<Sample, Sample>> shared;
    budget_.spend_time_on(
        [&] { shared = first.runner->run_with(*second.runner, placer_.padded(placement)); });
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
    const process::Cpus cpus = sampling_of(second).cpus.value_or(process::allowed_cpus());
    const std::array sides{&first, &second};
    const std::optional<double> time_limit = place(first, second).time_limit;
    const std::array places{
        placer_.padded({.cpus = {*cpus.begin()}, .slot = &executor_->pair_slot(0), .time_limit = time_limit}),
        placer_.padded(
            {.cpus = {*cpus.rbegin()}, .slot = &executor_->pair_slot(1), .time_limit = time_limit})};
    std::array<Sample, 2> samples;
    budget_.spend_time_on([&] {
        process::run_concurrently(2, [&](std::size_t side) {
            samples.at(side) = run_off_the_clock(*sides.at(side), places.at(side));
        });
    });
    placer_.note_pair_at_once();
    return {std::move(samples[0]), std::move(samples[1])};
}

std::pair<Sample, Sample> Sampler::run_sliced(SideRunner& first, SideRunner& second,
                                              const Placement& placement) {
    first.slice_check.require_apart_from(second.slice_check);
    const std::array sides{&first, &second};
    const std::array places{placer_.padded(placement), placer_.padded(placement)};
    const bool is_a_check = !first.slice_check.has_passed() || !second.slice_check.has_passed();
    std::array<double, 2> waits{};
    const process::Slicing slicing{[this] { return placer_.coin(); },
                                   1 + 2 * std::max(first.longest_run, second.longest_run), is_a_check,
                                   is_a_check ? &waits : nullptr};
    std::array<Sample, 2> samples;
    try {
        budget_.spend_time_on([&] {
            process::run_in_slices(slicing, [&](std::size_t side, process::Slot& own) {
                Placement place = places.at(side);
                place.slot = &own;
                samples.at(side) = run_off_the_clock(*sides.at(side), place);
            });
        });
    } catch (const Failure&) {
        notes.add(note::failed_in_slices());
        throw;
    }
    for (std::size_t side = 0; side < sides.size(); ++side) {
        if (!samples.at(side).timed_out)
            sides.at(side)->slice_check.add_sliced(samples.at(side).values, waits.at(side));
    }
    notes.add(note::sliced());
    return {std::move(samples[0]), std::move(samples[1])};
}

void Sampler::suggest_slices(const SideRunner& a, const SideRunner& b,
                             const std::pair<Sample, Sample>& samples) {
    if (advice_ == nullptr || !sampling_of(b).could_be_sliced || b.profiling) return;
    slice_advice_.add({&a, &b}, samples.first.values, samples.second.values);
    if (!slice_advice_.is_due(budget_.seconds()) || may_use_a_gpu(a.files) || may_use_a_gpu(b.files)) return;
    std::exchange(advice_, nullptr)->step(note::could_be_sliced().text());
    notes.add(note::could_be_sliced());
}

void Sampler::account(SideRunner& side, Sample& sample) {
    sample.node = slot().node();
    budget_.spend_reserved_run(slot().serial());
    ++side.runs_by_slot[slot().serial()];
    ++side.runs;
    side.latest = sample.values;
    if (sample.answer && side.answers.size() < 2) side.answers.push_back(*sample.answer);
    if (sample.answer && !agree(side.answers.front(), *sample.answer)) side.answers.back() = *sample.answer;
    side.several_cores = side.several_cores || sample.several_cores;
    notes.add(sample.notes);
}

}  // namespace regress::measure
