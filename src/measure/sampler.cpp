#include "measure/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "results/errors.hpp"

namespace regress {

double steady_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Sampler::Sampler(const Sampling& sampling, const Budget& budget, Clock clock)
    : sampling_(sampling), budget_(budget), clock_(std::move(clock)), random_(sampling.seed) {}

std::optional<std::pair<Reading, Reading>> Sampler::pair(Contender& a, Contender& b) {
    const Descriptor turn = wait_for_turn_();
    if (!affords(2 + warmups_due(a) + warmups_due(b)) || !warm_up(a) || !warm_up(b)) return std::nullopt;
    const Placement placement = place(a, b);
    const bool b_first = random_.coin();
    auto readings = b_first ? run_in_order(b, a, placement) : run_in_order(a, b, placement);
    if (b_first) std::swap(readings.first, readings.second);
    note_placement(placement, a, b);
    return readings;
}

std::optional<Reading> Sampler::single(Contender& side) {
    const Descriptor turn = wait_for_turn_();
    if (!affords(1 + warmups_due(side)) || !warm_up(side)) return std::nullopt;
    const Placement placement = place(side, side);
    Reading reading = run(side, placement);
    note_placement(placement, side, side);
    return reading;
}

void Sampler::try_out(Contender& side) {
    const Descriptor turn = wait_for_turn_();
    run(side, place(side, side));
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

std::size_t Sampler::warmups_due(const Contender& side) const {
    const std::size_t warmups = sampling_of(side).warmups;
    return warmups - std::min(warmups, side.runs);
}

const Sampling& Sampler::sampling_of(const Contender& side) const {
    return side.sampling ? *side.sampling : sampling_;
}

double Sampler::share_spent() const {
    return std::max(static_cast<double>(runs_) / static_cast<double>(budget_.runs),
                    seconds_ / budget_.seconds);
}

bool Sampler::warm_up(Contender& side) {
    while (warmups_due(side) > 0) {
        if (!affords(1)) return false;
        run(side, place(side, side));
    }
    return true;
}

// Cores differ in speed, so a pair shares one. A first run goes free, to show whether one core is enough.
Placement Sampler::place(const Contender& a, const Contender& b) const {
    if (const auto& cpus = sampling_of(b).cpus) return {.cpus = *cpus};
    if (a.runs == 0 || b.runs == 0) return {.watch_cores = true};
    if (a.several_cores || b.several_cores) return {};
    return {.cpus = {current_cpu()}};
}

void Sampler::note_placement(const Placement& placement, const Contender& a, const Contender& b) {
    if (sampling_of(b).cpus) {
        if (!placement.cpus.empty()) chosen_cpus_.insert(placement.cpus);
        return;
    }
    some_pinned_ = some_pinned_ || !placement.cpus.empty();
    some_on_several_cores_ = some_on_several_cores_ || a.several_cores || b.several_cores;
}

Reading Sampler::run(Contender& side, const Placement& placement) {
    const double start = clock_();
    try {
        Reading reading = side.runner->run(placement);
        seconds_ += clock_() - start;
        account(side, reading);
        return reading;
    } catch (const Failure&) {
        seconds_ += clock_() - start;
        ++runs_;
        side.failed = true;
        throw;
    }
}

std::pair<Reading, Reading> Sampler::run_in_order(Contender& first, Contender& second,
                                                  const Placement& placement) {
    const double start = clock_();
    try {
        if (auto readings = first.runner->run_with(*second.runner, placement)) {
            seconds_ += clock_() - start;
            account(first, readings->first);
            account(second, readings->second);
            return std::move(*readings);
        }
    } catch (const Failure&) {
        first.failed = second.failed = true;
        throw;
    }
    Reading earlier = run(first, placement);
    return {std::move(earlier), run(second, placement)};
}

void Sampler::account(Contender& side, const Reading& reading) {
    ++runs_;
    ++side.runs;
    side.several_cores = side.several_cores || reading.several_cores;
    notes_.insert(reading.notes.begin(), reading.notes.end());
}

std::string Sampler::placement_note() const {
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
