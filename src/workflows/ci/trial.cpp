#include "workflows/ci/gate.hpp"

#include <cmath>
#include "stats/paired_test.hpp"
#include "util/ranges.hpp"
#include "workflows/job/job.hpp"

namespace regress::ci {

Trial try_benchmarks(settings::JobSpec job, Progress& progress) {
    constexpr double longest_run = 1800;
    for (settings::BenchmarkSpec& spec : job.benchmarks) {
        spec.sides.resize(1);
        spec.differences.revision = true;
        spec.timeout = longest_run;
    }
    // With no budget, a gate makes just the first run of each.
    job.options.max_runs = 0;
    const Report report = job::measure_alone(job, progress);
    if (report.interrupted) throw Interrupted();
    Trial trial{.seconds = report.seconds};
    for (const Row& row : report.rows) {
        if (row.error.empty()) {
            ++trial.rows;
        } else if (!contains(trial.errors[row.benchmark], row.error)) {
            trial.errors[row.benchmark].push_back(row.error);
        }
    }
    // Noise takes about twice the pairs that a quiet benchmark needs.
    const std::size_t pairs =
        2 * stats::PairedTest::pairs_to_settle(job.options.alpha /
                                               static_cast<double>(std::max<std::size_t>(trial.rows, 1)));
    trial.minutes_for_a_gate =
        static_cast<std::size_t>(std::ceil(2 * 2 * static_cast<double>(pairs) * trial.seconds / 60));
    return trial;
}

}  // namespace regress::ci
