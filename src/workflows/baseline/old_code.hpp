// Running a baseline's code again. Today's code in its place would always pass, so one watched run must
// first show that it is the old code that runs.
#pragma once

#include <optional>
#include <string>

#include "store/baselines.hpp"
#include "workflows/job/job.hpp"

namespace regress {

class OldCode {
public:
    // `then` is the spec of the recorded benchmark.
    OldCode(const Baseline& baseline, const Snapshot& snapshot, const RecordedBenchmark& benchmark,
            const BenchmarkSpec& then);

    // The side that would run it. Absent if nothing was recorded that could, and `obstacle` then says why.
    [[nodiscard]] const std::optional<Side>& side() const { return side_; }
    [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

    // Runs it once. If that did not go as it must, `obstacle` says how.
    bool passes_trial(RunnerFactory& factory, const Planned& planned);

private:
    void find_revision(Side side);
    [[nodiscard]] std::string trial(RunnerFactory& factory, const Side& side, const Planned& planned) const;
    [[nodiscard]] std::string first_changed(const std::set<fs::path>& files) const;

    const Snapshot* snapshot_;
    const BenchmarkSpec* then_;
    fs::path root_;
    std::optional<Side> side_;
    std::string obstacle_;
    std::set<std::string> cleared_devices_;
};

}  // namespace regress
