#pragma once

#include <optional>

#include "isolation/own_code.hpp"
#include "profile/symbolizer.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// When PyTorch's profiler starts. Starting it for a GPU before the script has opened one would fix the choice
// of devices too early, and break forks.
enum class TorchStart : std::uint8_t { with_the_gpu, at_import };

// PyTorch's profiler has left nothing to read, and this says why.
class NoOperators : public Failure {
public:
    using Failure::Failure;
};

// While it lives, each run of the side leaves a profile.
class SideProfiler {
public:
    // `seconds` is about how long a run takes.
    SideProfiler(measure::SideRunner& side, const build::BuildTree& tree, JobContext& job, double seconds);
    SideProfiler(const SideProfiler&) = delete;
    SideProfiler& operator=(const SideProfiler&) = delete;
    ~SideProfiler() { side_->profiling = nullptr; }

    // Whether the profiles are ours, and not those that the command writes to {profile}.
    [[nodiscard]] bool samples() const { return side_->own_profile.empty(); }

    // That of the last run. Throws Failure or UsageError.
    Profile take();

    // Whether the last profile that was taken had PyTorch's Python in it.
    [[nodiscard]] bool has_seen_torch() const { return has_seen_torch_; }

    // Later runs also start PyTorch's profiler, or without a start, no longer do.
    void record_operators(std::optional<TorchStart> start) { torch_start_ = start; }

private:
    [[nodiscard]] process::Command profiled(process::Command command, double interval) const;
    [[nodiscard]] Profile with_traces(Profile profile, const profile::Recording& recording) const;

    measure::SideRunner* side_;
    fs::path file_;
    fs::path traces_;
    isolation::OwnCode own_code_;
    profile::Symbolizer symbolizer_;
    bool has_seen_torch_ = false;
    std::uint64_t peak_memory_ = 0;  // without PyTorch's profiler
    std::optional<TorchStart> torch_start_;
};

}  // namespace regress::job
