#include "workflows/job/side_profiler.hpp"

#include <span>

#include "formats/read_profile.hpp"
#include "git/repository.hpp"
#include "results/note_kinds.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"

namespace regress::job {
namespace {

constexpr const char* of_commands = "commands";
constexpr const char* of_the_server = "server";
constexpr const char* of_the_runtime = "runtime";
constexpr double shortest_interval = 0.0004;
constexpr double most_ticks = 2000;

// The oldest first.
std::vector<profile::Recording> recordings_in(const fs::path& folder) {
    std::set<fs::path> files(fs::directory_iterator(folder), {});
    std::erase_if(files, [](const fs::path& file) { return file.extension() != ".samples"; });
    return transformed(files, profile::Recording::load);
}

// What the server did during a mean run, and what its client computed. The first of several runs is a
// warm-up.
profile::Recording while_serving(profile::Recording server, std::span<profile::Recording> clients) {
    if (clients.size() > 1) clients = clients.subspan(1);
    std::erase_if(server.samples, [&](const profile::Recording::Sample& sample) {
        return std::ranges::none_of(clients, [&](const profile::Recording& client) {
            return client.start <= sample.time && sample.time <= client.end;
        });
    });
    for (profile::Recording& client : clients) {
        std::erase_if(client.samples, std::mem_fn(&profile::Recording::Sample::is_waiting));
        server.add(client);
    }
    for (profile::Recording::Sample& sample : server.samples)
        sample.amount /= static_cast<double>(clients.size());
    return server;
}

}  // namespace

SideProfiler::SideProfiler(measure::SideRunner& side, const build::BuildTree& tree, JobContext& job,
                           Amounts amounts, double seconds)
    : side_(&side),
      amounts_(amounts),
      interval_(std::max(shortest_interval, seconds / most_ticks)),
      folder_(job.builder.cache().scratch_folder()),
      top_(tree.top.empty() ? git::project_root(job.options->folder) : tree.top),
      own_code_(tree, git::project_root(job.options->folder)),
      symbolizer_(std::bind_front(&isolation::OwnCode::holds, &own_code_)) {
    clear();
    side.profiling = std::bind_front(&SideProfiler::profiled, this);
}

void SideProfiler::clear() const {
    if (!samples()) fs::remove(side_->own_profile);
    for (const char* name : {of_commands, of_the_server, of_the_runtime}) {
        remove_tree(folder_ / name);
        fs::create_directories(folder_ / name);
    }
}

process::Command SideProfiler::profiled(process::Command command, process::Step step) const {
    command.environment[measure::profiling_variable] = "1";
    if (!samples()) return command;
    if (uses_runtime_) runtime_->start_with(command.environment, folder_ / of_the_runtime);
    const bool is_server = step == process::Step::server;
    const profile::Subject of_time = is_server ? profile::Subject::time_of_a_server : profile::Subject::time;
    const profile::Subject of_memory =
        is_server ? profile::Subject::memory_of_a_server : profile::Subject::memory;
    return profile::under_profiler(std::move(command), folder_ / (is_server ? of_the_server : of_commands),
                                   amounts_ == Amounts::memory ? of_memory : of_time, interval_);
}

profile::Recording SideProfiler::take_recording() const {
    std::vector<profile::Recording> runs = recordings_in(folder_ / of_commands);
    std::vector<profile::Recording> servers = recordings_in(folder_ / of_the_server);
    if (runs.empty()) throw Failure("the profiler left no samples");
    if (servers.empty()) return std::move(runs.back());
    return amounts_ == Amounts::memory ? std::move(servers.back())
                                       : while_serving(std::move(servers.back()), runs);
}

Profile SideProfiler::take_samples() {
    const profile::Recording recording = take_recording();
    const auto moment_of = [](const profile::Recording::Sample& sample) {
        return Moment{sample.process, sample.thread, static_cast<double>(sample.time) / 1e9};
    };
    TimedProfile timed{symbolizer_.name(recording, side_->substitutes),
                       transformed(recording.samples, moment_of)};
    if (amounts_ == Amounts::memory) timed.profile.unit = "B";
    own_code_.mark(timed.profile);
    if (std::exchange(is_first_, false) && amounts_ != Amounts::memory)
        runtime_ = runtime_profiler_for(timed.profile, recording.peak_memory, own_code_, top_);
    if (!runtime_) return std::move(timed.profile);
    return uses_runtime_ ? runtime_->join(std::move(timed), folder_ / of_the_runtime)
                         : runtime_->without_it(std::move(timed));
}

Profile SideProfiler::take() {
    if (!samples() && !fs::is_regular_file(side_->own_profile))
        throw Failure("the command wrote nothing to {profile}");
    Profile taken = samples() ? take_samples()
                              : formats::read_profile(
                                    read_file(side_->own_profile, formats::most_input_bytes), "{profile}");
    if (!samples()) own_code_.mark(taken);
    if (amounts_ == Amounts::work) std::erase_if(taken.stacks, std::mem_fn(&Stack::is_waiting));
    clear();
    return taken;
}

bool SideProfiler::start_runtime_profiler() {
    return uses_runtime_ = runtime_ != nullptr;
}

bool SideProfiler::mend_runtime_profiler(const std::string& cause, Notes& notes) {
    clear();
    if (!uses_runtime_) return false;
    uses_runtime_ = runtime_->try_another_way();
    if (!uses_runtime_) notes.add(note::runtime_not_seen(runtime_->what_it_shows(), cause));
    return true;
}

}  // namespace regress::job
