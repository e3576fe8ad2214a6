#include "measure/served_runner.hpp"

#include <algorithm>
#include <cmath>

#include "results/metrics.hpp"
#include "stats/summary.hpp"
#include "util/errors.hpp"

namespace regress::measure {
namespace {

Sample joined(std::vector<Sample> runs) {
    Sample life = runs.back();
    const std::optional<Answer> first = runs.front().answer;
    std::map<std::string, std::vector<double>> values;
    for (Sample& run : runs) {
        for (const auto& [key, value] : run.values) values[key].push_back(value);
        life.gaps.merge(run.gaps);
        life.notes.add(run.notes);
        life.several_cores = life.several_cores || run.several_cores;
        const std::optional<Answer> answer = run.answer;
        if (answer && (!life.answer || (first && !agree(*first, *answer)))) life.answer = answer;
    }
    for (const auto& [key, all] : values) {
        // The work of a garbage collector or of a worker that has ended shows in only some of the runs.
        const bool adds_up = key == metrics::cpu || metrics::is_from({metrics::Source::counter}, key);
        life.values[key] = adds_up ? stats::mean(all) : stats::median_with_stalls(all);
    }
    for (const auto& [key, why] : life.gaps) life.values.erase(key);
    return life;
}

}  // namespace

// Gives the runs that count.
std::vector<Sample> ServedRunner::live(const Placement& placement) {
    constexpr double most_runs = 50;
    std::vector<Sample> runs;
    for (std::size_t run = 0; runs.size() < life_->runs.value_or(1); ++run) {
        Sample sample = client_->run(placement);
        const bool has_failed =
            sample.values.contains(metrics::failures) && sample.values.at(metrics::failures) > 0;
        if (!life_->runs && !sample.timed_out && sample.values.contains(metrics::wall))
            life_->runs = std::lround(
                std::clamp(sample.server_start / sample.values.at(metrics::wall), 1.0, most_runs));
        // The server has ended with these, or a suite has only shown what it holds.
        if (placement.trace || sample.timed_out || has_failed || sample.benchmarks == 0)
            return {std::move(sample)};
        if (run >= life_->warmups) runs.push_back(std::move(sample));
    }
    return runs;
}

Sample ServedRunner::run(const Placement& placement) {
    const auto end_life = [&] { return placement.slot->launch({}, {}).peak_memory; };
    try {
        Sample life = joined(live(placement));
        const double peak_memory = end_life();
        if (life.values.contains(metrics::rss)) life.values[metrics::rss] = peak_memory;
        return life;
    } catch (const Failure&) {
        end_life();
        throw;
    } catch (const UsageError&) {
        end_life();
        throw;
    }
}

}  // namespace regress::measure
