#include "process/run.hpp"

#include "process/counted_launch.hpp"
#include "process/server.hpp"
#include "process/signals.hpp"
#include "process/subreaper.hpp"
#include "util/regex.hpp"

namespace regress::process {
namespace {

Outcome launch_prepared(const Command& command, const LaunchOptions& options) {
    if (!options.prepare) return launch_counted(command, options);
    const Subreaper leftovers;
    Outcome outcome = launch(*options.prepare, {.timeout = options.timeout, .spare_leftovers = true});
    outcome.step = Step::prepare;
    if (!outcome.problem.empty()) return outcome;
    outcome = launch_counted(command, options);
    outcome.left_running = leftovers.has_strays();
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

}  // namespace regress::process
