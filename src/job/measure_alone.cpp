#include "job/measure_alone.hpp"

#include <algorithm>

#include "job/job.hpp"
#include "measure/recording.hpp"

namespace regress {

Report measure_alone(const Settings& settings, const Plan& plan, Progress& progress) {
    const Side side = only_side(settings);
    Report report{.sides = {label_of(side, settings, plan)}};

    // With fewer on both sides, a rank test can show little.
    constexpr std::size_t least_samples = 10;
    const std::size_t least_runs =
        (settings.sampling.warmups + settings.samples.value_or(least_samples)) * plan.size();
    Sampler sampler(settings.sampling,
                    budget_for(settings, {.seconds = 60.0 * defaults::minutes, .least_runs = least_runs}));
    Stage stage(settings, sampler, progress);
    std::vector<Benchmark> benchmarks;
    std::optional<Recording> recording;
    attempt(report, plan, [&] {
        benchmarks = stage.benchmarks(plan, {side});
        recording.emplace(benchmarks).run(settings.samples.value_or(defaults::samples), sampler, progress);
    });
    if (recording) report.rows = recording->rows();
    for (Row& row : report.rows) {
        if (row.a && row.a->samples.empty()) row.verdict = Verdict::inconclusive;
    }
    close_report(report, stage, sampler);
    return report;
}

}  // namespace regress
