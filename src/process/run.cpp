#include "process/run.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <boost/core/noncopyable.hpp>
#include <csignal>
#include <cstdio>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "process/child.hpp"
#include "process/counted_launch.hpp"
#include "process/launched.hpp"
#include "process/lock.hpp"
#include "process/proc_files.hpp"
#include "process/signals.hpp"
#include "process/strays.hpp"
#include "results/units.hpp"
#include "util/clock.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::process {
namespace {

struct LoopbackSocket {
    explicit LoopbackSocket(int port)
        : address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}} {}

    sockaddr* generic_address() { return reinterpret_cast<sockaddr*>(&address); }

    Descriptor descriptor{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    sockaddr_in address;
    socklen_t size = sizeof address;
};

int free_port() {
    LoopbackSocket any(0);
    if (bind(any.descriptor.number(), any.generic_address(), any.size) != 0) return 0;
    getsockname(any.descriptor.number(), any.generic_address(), &any.size);
    return ntohs(any.address.sin_port);
}

bool takes_connections(int port) {
    LoopbackSocket client(port);
    return connect(client.descriptor.number(), client.generic_address(), client.size) == 0;
}

// A program that serves one side's runs. It is stopped between them, so that it takes no CPU from the other
// side.
class Server : boost::noncopyable {
public:
    explicit Server(ServerSpec spec)
        : spec_(std::move(spec)), port_(free_port()), log_(std::tmpfile(), std::fclose) {
        if (!log_) throw std::system_error(errno, std::generic_category(), "cannot make a server's log");
        const int log = fileno(log_.get());
        fcntl(log, F_SETFD, FD_CLOEXEC);
        fcntl(log, F_SETFL, O_APPEND);
        const Command command = with_port(spec_.command);
        try {
            child_.emplace(find_program(command), command,
                           std::map<int, int>{{STDOUT_FILENO, log}, {STDERR_FILENO, log}});
            group_ = child_->group();
            watchdog_.emplace(group_, open_descriptors());
        } catch (const std::system_error& error) {
            failure_ = refusal_of(command, error);
        }
    }

    ~Server() {
        if (!child_) return;
        constexpr double seconds_to_obey = 2;
        const Descendants all(group_);
        all.signal(SIGTERM);
        resume();
        for (const double deadline = steady_seconds() + seconds_to_obey;
             child_->state() != Child::State::ended && steady_seconds() < deadline;)
            usleep(1000);
        all.signal(SIGKILL);
    }

    [[nodiscard]] const ServerSpec& spec() const { return spec_; }

    void await_ready() {
        const double start = steady_seconds();
        // A check that hangs is cut short, so that the server's death is noticed.
        for (Backoff backoff; is_running() && !is_ready(1 + steady_seconds() - start); backoff.pause()) {
            if (steady_seconds() - start < spec_.ready_timeout) continue;
            failure_.ending = Ending::not_started;
            failure_.problem =
                fmt::format("was not ready after {} ({}); mend it, or raise --ready-timeout",
                            format_value(spec_.ready_timeout, "s"),
                            spec_.ready ? "--ready " + last_answer_ : "nothing listens on its {port}");
            return;
        }
    }

    // With its port in place of `port_token`.
    [[nodiscard]] Command with_port(Command command) const {
        static const Regex token(port_token);
        const std::string port = std::to_string(port_);
        for (std::string& word : command.words) token.replace_all(word, port.c_str());
        for (auto& [name, value] : command.environment) token.replace_all(value, port.c_str());
        return command;
    }

    // Some servers, such as PostgreSQL, put each worker into a group of its own.
    void resume() {
        if (!child_) return;
        child_->signal_group(SIGCONT);
        Descendants(group_).signal(SIGCONT);
    }

    void pause() {
        if (!child_) return;
        child_->signal_group(SIGSTOP);
        Descendants(group_).signal(SIGSTOP);
        constexpr off_t most_log_bytes = 16 << 20;
        const int log = fileno(log_.get());
        if (lseek(log, 0, SEEK_END) > most_log_bytes) std::ignore = ftruncate(log, 0);
    }

    // With the end of its log, if it has died or never got ready.
    std::optional<Outcome> failure() {
        if (is_running() && failure_.problem.empty()) return std::nullopt;
        std::string text(tail_bytes, 0);
        const int log = fileno(log_.get());
        const off_t from = std::max<off_t>(lseek(log, 0, SEEK_END) - std::ssize(text), 0);
        text.resize(std::max<ssize_t>(pread(log, text.data(), text.size(), from), 0));
        failure_.last_lines = last_lines_of(text);
        failure_.step = Step::server;
        return failure_;
    }

    [[nodiscard]] std::set<fs::path> mapped_files() const {
        return child_ ? Descendants(group_).mapped_files() : std::set<fs::path>();
    }

private:
    bool is_ready(double timeout) {
        if (!spec_.ready) return takes_connections(port_);
        const Outcome answer = launch(with_port(*spec_.ready), {.timeout = timeout});
        last_answer_ = answer.problem;
        return answer.problem.empty();
    }

    bool is_running() {
        if (child_ && child_->state() == Child::State::ended) {
            child_->signal_group(SIGKILL);
            watchdog_.reset();
            failure_ = {};
            failure_.end_with(child_->collect().status);
            if (failure_.problem.empty())
                failure_.problem = "ended by itself, and must stay in the foreground";
            child_.reset();
        }
        return child_.has_value();
    }

    ServerSpec spec_;
    int port_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> log_;
    std::optional<Child> child_;
    pid_t group_ = 0;
    std::optional<Watchdog> watchdog_;
    Outcome failure_;          // without a problem while it serves
    std::string last_answer_;  // of the readiness check
};

// The most recently used first.
std::list<Server>& servers() {
    static std::list<Server> all;
    return all;
}

// The one with this id, which is started now if it is not there yet.
Server& find_or_start(const ServerSpec& spec) {
    constexpr std::size_t most_temporary = 4;
    std::list<Server>& all = servers();
    const auto known =
        std::ranges::find_if(all, [&](const Server& each) { return each.spec().id == spec.id; });
    if (known != all.end()) {
        all.splice(all.begin(), all, known);
        return all.front();
    }
    std::size_t temporary = 0;
    all.remove_if(
        [&](const Server& each) { return each.spec().is_temporary && ++temporary >= most_temporary; });
    all.emplace_front(spec).await_ready();
    return all.front();
}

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

Outcome launch_prepared(const Command& command, const LaunchOptions& options) {
    if (!options.prepare) return launch_counted(command, options);
    leftovers.make_room_for(*options.prepare);
    Subreaper parent;
    Outcome outcome = launch(*options.prepare, {.timeout = options.timeout, .spare_leftovers = true});
    outcome.step = Step::prepare;
    if (!outcome.problem.empty()) return outcome;
    outcome = launch_counted(command, options);
    outcome.left_running = leftovers.adopt(parent);
    // Nothing that is traced can outlive the trace.
    if (options.trace) leftovers.end();
    return outcome;
}

Outcome launch_served(const Command& command, LaunchOptions options, const ServerSpec& spec) {
    catch_signals();
    Server& server = find_or_start(spec);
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
    trace::FileTrace files =
        options.server ? trace::watch_folders(run, *options.trace) : trace::trace_files(run, *options.trace);
    if (!options.server && failed_by_tracing(outcome)) files = trace::watch_folders(run, *options.trace);
    if (options.server) files.read.merge(find_or_start(*options.server).mapped_files());
    outcome.files = std::move(files);
    return outcome;
}

void end_helpers() {
    leftovers.end();
    servers().clear();
}

}  // namespace regress::process
