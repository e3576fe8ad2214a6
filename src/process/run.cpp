#include "process/run.hpp"

#include <sys/wait.h>

#include <csignal>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "process/server.hpp"
#include "process/signals.hpp"
#include "util/ranges.hpp"

namespace regress::process {
namespace {

// What a preparation has left running, such as a database. It may serve further runs that are prepared in the
// same way, but no others: it would answer for the other side.
class Leftovers {
public:
    void make_room_for(const Command& preparation) {
        if (preparation_ != preparation) end();
        preparation_ = preparation;
    }

    // True if anything is running.
    bool adopt(Subreaper& parent) {
        std::erase_if(processes_, [](pid_t id) { return waitpid(id, nullptr, WNOHANG) != 0; });
        append(processes_, parent.spare_strays());
        return !processes_.empty();
    }

    void end() {
        if (processes_.empty()) return;
        const Subreaper their_children;
        for (const pid_t id : std::exchange(processes_, {})) {
            if (kill(id, SIGKILL) == 0) waitpid(id, nullptr, 0);
        }
    }

private:
    Command preparation_;
    std::vector<pid_t> processes_;
};

Leftovers leftovers;

// At most one is alive: even a stopped one would keep its memory on a GPU.
std::unique_ptr<Server>& server() {
    static std::unique_ptr<Server> alive;
    return alive;
}

Outcome launch_prepared(const Command& command, const LaunchOptions& options) {
    const auto client = [&] { return launch_counted(command, options); };
    const auto run = [&] { return options.server ? server()->account_for(client) : client(); };
    if (!options.prepare) return run();
    leftovers.make_room_for(*options.prepare);
    Subreaper parent;
    Outcome outcome = launch(*options.prepare, {.timeout = options.timeout, .spare_leftovers = true});
    outcome.step = Step::prepare;
    if (!outcome.problem.empty()) return outcome;
    outcome = run();
    outcome.left_running = leftovers.adopt(parent);
    return outcome;
}

Outcome launch_served(const Command& command, LaunchOptions options, const ServerSpec& spec) {
    if (options.counting != Counting::nothing && !has_hardware_counters())
        return {.ending = Ending::not_countable,
                .problem =
                    "cannot be counted: a server needs hardware counters, which this machine lacks or "
                    "perf_event_paranoid forbids; use --metric cpu"};
    catch_signals();
    if (!server()) {
        leftovers.end();
        server() = std::make_unique<Server>(spec, options.counting);
    }
    if (auto failure = server()->failure()) return *failure;
    if (options.prepare) options.prepare = server()->with_port(*options.prepare);
    options.measure_memory = false;
    Outcome outcome = launch_prepared(server()->with_port(command), options);
    outcome.server_start = server()->seconds_to_start();
    return server()->failure().value_or(std::move(outcome));
}

Outcome launch_whole(const Command& command, const LaunchOptions& options) {
    if (!options.server && server()) end_helpers();
    Outcome outcome =
        options.server ? launch_served(command, options, *options.server) : launch_prepared(command, options);
    // What lived on would be slowed by its trace.
    if (options.trace || (options.server && !outcome.problem.empty())) end_helpers();
    return outcome;
}

}  // namespace

Outcome launch_run(const Command& command, const LaunchOptions& options) {
    if (command.words.empty()) return {.peak_memory = end_helpers()};
    const Substitution substitution(options.substitutes);
    if (!options.trace) return launch_whole(command, options);
    // Its process lasts, so it must not be started under a trace.
    (void)SharedWatchdog();
    end_helpers();
    Outcome outcome;
    const auto run = [&] { outcome = launch_whole(command, options); };
    trace::FileTrace files = trace::trace_files(run, *options.trace);
    // Whoever builds decides on both for itself, since it can start over from clean sources.
    const bool is_build = options.spare_leftovers;
    if (!files.denied.empty() && !is_build) {
        outcome.ending = Ending::not_started;
        outcome.problem = "would have changed " + files.denied.string() +
                          ", which the sides share; let --build install packages, so that each side gets its "
                          "own environment";
    } else if (is_spoilt(files, outcome) && !is_build) {
        const std::set<fs::path> seen = std::move(files.read);
        files = trace::watch_folders(run, *options.trace);
        files.read.insert(seen.begin(), seen.end());
    }
    outcome.files = std::move(files);
    return outcome;
}

bool is_spoilt(const trace::FileTrace& files, const Outcome& outcome) {
    return files.is_everywhere &&
           (!files.is_complete || files.lost_privileges ||
            (files.lost_a_call && !outcome.problem.empty() && !outcome.was_cut_short()));
}

double end_helpers() {
    leftovers.end();
    const double peak_memory = server() ? server()->end() : 0;
    server().reset();
    return peak_memory;
}

}  // namespace regress::process
