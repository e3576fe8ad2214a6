// Running a baseline's code again. Today's code in its place would always pass, so one watched run must
// first show that it is the old code that runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/baselines.hpp"
#include "workflows/job/job.hpp"

namespace regress::baseline {

class OldCode {
public:
    // `then` is the spec of the recorded benchmark.
    OldCode(const store::Baseline& baseline, const store::Snapshot& snapshot,
            const store::RecordedBenchmark& benchmark, const settings::BenchmarkSpec& then);

    // The side that would run it. Absent if nothing was recorded that could, and `obstacle` then says why.
    [[nodiscard]] const std::optional<plan::Side>& side() const { return side_; }
    [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

    // Runs it once. If that did not go as it must, `obstacle` says how.
    bool passes_trial(job::RunnerFactory& factory, const plan::Planned& planned);

private:
    void find_revision(plan::Side side);
    [[nodiscard]] std::string trial(job::RunnerFactory& factory, const plan::Side& side,
                                    const plan::Planned& planned) const;
    [[nodiscard]] std::string first_changed(const std::set<fs::path>& files) const;

    const store::Snapshot* snapshot_;
    const store::RecordedBenchmark* benchmark_;
    const settings::BenchmarkSpec* then_;
    fs::path root_;
    std::optional<plan::Side> side_;
    std::string obstacle_;
    std::set<std::string> cleared_devices_;
};

// One of today's benchmark specs, and what the baseline holds for it.
struct Counterpart {
    const settings::BenchmarkSpec* now;
    std::unique_ptr<const settings::BenchmarkSpec> then;
    std::vector<Difference> changes;  // that the config has made to the workload since
    std::vector<const Row*> rows;
    std::optional<OldCode> old_code;
    Params answers;

    // A recording of a single command or variant serves any other, and a recorded variant serves itself with
    // switches set.
    [[nodiscard]] std::string recorded_subject(const BenchmarkId& id) const;

    [[nodiscard]] const Row* row_for(BenchmarkId id, const Metric& metric) const;

    // What a suite holds is known only once it has run.
    [[nodiscard]] bool may_hold(const plan::Planned& planned) const;

    // The command or variant that the old side runs.
    [[nodiscard]] std::string old_subject(const plan::Planned& planned) const;
};

}  // namespace regress::baseline
