#pragma once

#include <set>
#include <string>

#include "profile/symbolizer.hpp"
#include "workflows/job/own_code.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// While it lives, each run of the side leaves a profile.
class SideProfiler {
public:
    // `seconds` is about how long a run takes.
    SideProfiler(measure::SideRunner& side, const build::BuildTree& tree, JobContext& job, double seconds);
    SideProfiler(const SideProfiler&) = delete;
    SideProfiler& operator=(const SideProfiler&) = delete;
    ~SideProfiler();

    // Whether the profiles are ours, and not those that the command writes to {profile}.
    [[nodiscard]] bool samples() const { return side_->own_profile.empty(); }

    // That of the last run. Throws Failure or UsageError.
    Profile take();

private:
    measure::SideRunner* side_;
    fs::path file_;
    OwnCode own_code_;
    profile::Symbolizer symbolizer_;
};

}  // namespace regress::job
