#include "workflows/job/side_profiler.hpp"

#include "explain/operator_stacks.hpp"
#include "formats/read_operators.hpp"
#include "formats/read_profile.hpp"
#include "git/repository.hpp"
#include "profile/profiler.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"

namespace regress::job {
namespace {

// It holds a sitecustomize.py, which says what the variables mean.
fs::path torch_hook_folder() {
    const fs::path folder = fs::read_symlink(process::own_program).parent_path();
    constexpr const char* below = "share/regress/python/operators";
    return fs::exists(folder / below) ? folder / below : folder.parent_path() / below;
}

}  // namespace

SideProfiler::SideProfiler(measure::SideRunner& side, const build::BuildTree& tree, JobContext& job,
                           double seconds)
    : side_(&side),
      file_(samples() ? job.builder.cache().scratch_folder() / "samples" : side.own_profile),
      traces_(file_.parent_path() / "operators"),
      own_code_(tree, git::project_root(job.options->folder)),
      symbolizer_(std::bind_front(&isolation::OwnCode::holds, &own_code_)) {
    fs::remove(file_);
    constexpr double shortest_interval = 0.0004;
    constexpr double most_ticks = 2000;
    side.profiling = [this, interval = std::max(shortest_interval, seconds / most_ticks)](
                         process::Command command) { return profiled(std::move(command), interval); };
}

process::Command SideProfiler::profiled(process::Command command, double interval) const {
    constexpr std::uint64_t room_for_events = 400'000'000;
    command.environment[measure::profiling_variable] = "1";
    if (torch_start_) {
        remove_tree(traces_);
        fs::create_directories(traces_);
        std::string& path = command.environment["PYTHONPATH"];
        path = torch_hook_folder().string() + (path.empty() ? "" : ":" + path);
        command.environment["REGRESS_OPERATORS"] = traces_;
        command.environment["REGRESS_OPERATORS_START"] =
            torch_start_ == TorchStart::at_import ? "import" : "gpu";
        command.environment["REGRESS_OPERATORS_MEMORY"] =
            std::to_string(peak_memory_ + peak_memory_ / 10 + room_for_events);
    }
    return samples() ? profile::under_profiler(std::move(command), file_, interval) : command;
}

Profile SideProfiler::take() {
    if (!samples()) {
        if (!fs::is_regular_file(file_)) throw Failure("the command wrote nothing to {profile}");
        Profile taken = formats::read_profile(read_file(file_, formats::most_input_bytes), "{profile}");
        fs::remove(file_);
        own_code_.mark(taken);
        return taken;
    }
    const profile::Recording recording = profile::Recording::load(file_);
    fs::remove(file_);
    Profile taken = symbolizer_.name(recording, side_->substitutes);
    has_seen_torch_ = std::ranges::any_of(
        taken.frames, [](const Frame& frame) { return frame.file.ends_with("/torch/__init__.py"); });
    if (torch_start_) return with_traces(std::move(taken), recording);
    peak_memory_ = recording.peak_memory;
    own_code_.mark(taken);
    return taken;
}

// Each process leaves PID.json, or else a reason in PID.txt.
Profile SideProfiler::with_traces(Profile profile, const profile::Recording& recording) const {
    std::map<int, OperatorTrace> traces;
    for (const fs::path& file : fs::directory_iterator(traces_)) {
        if (file.extension() == ".txt") throw Failure(read_file(file));
        if (file.extension() != ".json") continue;
        OperatorTrace trace =
            formats::read_operators(read_file(file, formats::most_input_bytes), "its trace");
        if (!trace.spans.empty()) traces[std::stoi(file.stem())] = std::move(trace);
    }
    remove_tree(traces_);
    if (traces.empty())
        throw NoOperators("no Python process that heeds PYTHONPATH ran one and then exited normally");

    // The hook is in the stack while PyTorch is imported too, but only its start and its end cost anything.
    const std::string hook = torch_hook_folder() / "sitecustomize.py";
    const std::vector<bool> is_overhead = transformed(profile.frames, [&](Frame& frame) {
        if (frame.file != hook) return false;
        frame.is_own = false;
        return !frame.name.ends_with("exec_module");
    });
    for (Stack& stack : profile.stacks) {
        if (std::ranges::any_of(stack.frames, [&](std::size_t frame) { return is_overhead[frame]; }))
            stack.amount = 0;
    }
    own_code_.mark(profile);
    const auto moment_of = [](const profile::Recording::Sample& sample) {
        return explain::Moment{sample.process, static_cast<double>(sample.time) / 1e9};
    };
    return explain::with_operators(profile, transformed(recording.samples, moment_of), traces);
}

}  // namespace regress::job
