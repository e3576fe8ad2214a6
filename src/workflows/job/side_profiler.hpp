#pragma once

#include "isolation/own_code.hpp"
#include "profile/profiler.hpp"
#include "profile/symbolizer.hpp"
#include "workflows/job/runner_factory.hpp"
#include "workflows/job/runtime_profilers.hpp"

namespace regress::job {

// While it lives, each run of the side leaves a profile.
class SideProfiler {
public:
    enum class Amounts : std::uint8_t { time, work, memory };  // work is time without any waits

    // `seconds` is about how long a run takes.
    SideProfiler(measure::SideRunner& side, const build::BuildTree& tree, JobContext& job, Amounts amounts,
                 double seconds);
    SideProfiler(const SideProfiler&) = delete;
    SideProfiler& operator=(const SideProfiler&) = delete;
    ~SideProfiler() { side_->profiling = nullptr; }

    // Whether the profiles are ours, and not those that the command writes to {profile}.
    [[nodiscard]] bool samples() const { return side_->own_profile.empty(); }

    // That of the last run. Throws Failure or UsageError.
    Profile take();

    // Lets later runs start the profiler of the runtime that the first profile has shown. False if there is
    // none.
    bool start_runtime_profiler();

    // After a run or a profile has failed. False unless that may be the cause.
    bool mend_runtime_profiler(const std::string& cause, Notes& notes);

private:
    [[nodiscard]] process::Command profiled(process::Command command, process::Step step) const;
    [[nodiscard]] profile::Recording take_recording() const;
    Profile take_samples();
    void clear() const;

    measure::SideRunner* side_;
    Amounts amounts_;
    double interval_;
    fs::path folder_;
    fs::path top_;
    isolation::OwnCode own_code_;
    profile::Symbolizer symbolizer_;
    bool is_first_ = true;
    std::unique_ptr<RuntimeProfiler> runtime_;
    bool uses_runtime_ = false;
};

}  // namespace regress::job
