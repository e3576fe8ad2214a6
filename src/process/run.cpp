#include "process/run.hpp"

#include <sys/wait.h>
#include <csignal>
#include <utility>
#include <vector>
#include "process/counted_launch.hpp"
#include "process/server.hpp"
#include "process/signals.hpp"
#include "process/subreaper.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::process {
namespace {

// What a preparation has left running, such as a database. It may serve further runs that are prepared in the
// same way, but no others: it would answer for the other side.
class Leftovers {
public:
    static Leftovers& shared() {
        static Leftovers only;
        return only;
    }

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

Outcome launch_prepared(const Command& command, const LaunchOptions& options) {
    if (!options.prepare) return launch_counted(command, options);
    Leftovers::shared().make_room_for(*options.prepare);
    Subreaper parent;
    Outcome outcome = launch(*options.prepare, {.timeout = options.timeout, .spare_leftovers = true});
    outcome.step = Step::prepare;
    if (!outcome.problem.empty()) return outcome;
    outcome = launch_counted(command, options);
    outcome.left_running = Leftovers::shared().adopt(parent);
    // Nothing that is traced can outlive the trace.
    if (options.trace) Leftovers::shared().end();
    return outcome;
}

Outcome launch_served(const Command& command, LaunchOptions options, const ServerSpec& spec) {
    catch_signals();
    Server& server = Server::find_or_start(spec);
    Outcome outcome;
    if (!server.failure()) {
        if (options.prepare) options.prepare = server.with_port(*options.prepare);
        server.resume();
        outcome = launch_prepared(server.with_port(command), options);
    }
    server.pause();
    return server.failure().value_or(std::move(outcome));
}

// A traced program cannot gain privileges, and a signal can interrupt its wait for us.
bool failed_by_tracing(const Outcome& outcome) {
    static const Regex sign("(?i)no.new.priv|setuid|effective uid|interrupted system call|EINTR");
    return !outcome.problem.empty() && sign.is_in(outcome.last_lines);
}

}  // namespace

Outcome launch_run(const Command& command, const LaunchOptions& options) {
    const Substitution substitution(options.substitutes);
    Outcome outcome;
    const auto run = [&] {
        outcome = options.server ? launch_served(command, options, *options.server)
                                 : launch_prepared(command, options);
    };
    if (!options.trace) {
        run();
        return outcome;
    }
    // A server outlives the run, so it cannot be traced.
    FileTrace files = options.server ? watch_folders(run, *options.trace) : trace_files(run, *options.trace);
    if (!options.server && failed_by_tracing(outcome)) files = watch_folders(run, *options.trace);
    if (options.server) files.read.merge(Server::find_or_start(*options.server).mapped_files());
    outcome.files = std::move(files);
    return outcome;
}

void end_helpers() {
    Leftovers::shared().end();
    Server::end_all();
}

}  // namespace regress::process
