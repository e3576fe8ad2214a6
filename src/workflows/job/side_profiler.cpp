#include "workflows/job/side_profiler.hpp"

#include <algorithm>

#include "formats/read_profile.hpp"
#include "profile/profiler.hpp"
#include "util/files.hpp"

namespace regress::job {

SideProfiler::SideProfiler(measure::SideRunner& side, const build::BuildTree& tree, JobContext& job,
                           double seconds)
    : side_(&side),
      file_(samples() ? job.builder.cache().scratch_folder() / "samples" : side.own_profile),
      own_code_(tree, git::project_root(job.options->folder)),
      symbolizer_(std::bind_front(&OwnCode::holds, &own_code_)) {
    fs::remove(file_);
    constexpr double shortest_interval = 0.0004;
    constexpr double most_ticks = 2000;
    const double interval = std::max(shortest_interval, seconds / most_ticks);
    side.profiling = [this, interval](process::Command command) {
        command.environment[measure::profiling_variable] = "1";
        return samples() ? profile::under_profiler(std::move(command), file_, interval) : command;
    };
}

SideProfiler::~SideProfiler() {
    side_->profiling = nullptr;
}

Profile SideProfiler::take() {
    if (!samples() && !fs::is_regular_file(file_)) throw Failure("the command wrote nothing to {profile}");
    Profile taken = samples()
                        ? symbolizer_.name(profile::Recording::load(file_), side_->substitutes)
                        : formats::read_profile(read_file(file_, formats::most_input_bytes), "{profile}");
    fs::remove(file_);
    own_code_.mark(taken);
    return taken;
}

}  // namespace regress::job
