#include "process/server.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "process/descendants.hpp"
#include "process/launched.hpp"
#include "process/lock.hpp"
#include "process/output_tail.hpp"
#include "results/units.hpp"
#include "util/clock.hpp"
#include "util/regex.hpp"

namespace regress::process {
namespace {

// The most recently used first.
std::list<Server>& servers() {
    static std::list<Server> all;
    return all;
}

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

}  // namespace

Server& Server::find_or_start(const ServerSpec& spec) {
    constexpr std::size_t most_temporary = 4;
    std::list<Server>& all = servers();
    const auto known =
        std::ranges::find_if(all, [&](const Server& each) { return each.spec_.id == spec.id; });
    if (known != all.end()) {
        all.splice(all.begin(), all, known);
        return all.front();
    }
    std::size_t temporary = 0;
    all.remove_if(
        [&](const Server& each) { return each.spec_.is_temporary && ++temporary >= most_temporary; });
    all.emplace_front(spec).await_ready();
    return all.front();
}

void Server::end_all() {
    servers().clear();
}

Server::Server(ServerSpec spec)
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

Server::~Server() {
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

Command Server::with_port(Command command) const {
    static const Regex token(port_token);
    const std::string port = std::to_string(port_);
    for (std::string& word : command.words) token.replace_all(word, port.c_str());
    for (auto& [name, value] : command.environment) token.replace_all(value, port.c_str());
    return command;
}

// Some servers, such as PostgreSQL, put each worker into a group of its own.
void Server::resume() {
    if (!child_) return;
    child_->signal_group(SIGCONT);
    Descendants(group_).signal(SIGCONT);
}

void Server::pause() {
    if (!child_) return;
    child_->signal_group(SIGSTOP);
    Descendants(group_).signal(SIGSTOP);
    constexpr off_t most_log_bytes = 16 << 20;
    const int log = fileno(log_.get());
    if (lseek(log, 0, SEEK_END) > most_log_bytes) std::ignore = ftruncate(log, 0);
}

bool Server::is_running() {
    if (child_ && child_->state() == Child::State::ended) {
        child_->signal_group(SIGKILL);
        watchdog_.reset();
        failure_ = {};
        failure_.end_with(child_->collect().status);
        if (failure_.problem.empty()) failure_.problem = "ended by itself, and must stay in the foreground";
        child_.reset();
    }
    return child_.has_value();
}

bool Server::is_ready(double timeout) {
    if (!spec_.ready) return takes_connections(port_);
    const Outcome answer = launch(with_port(*spec_.ready), {.timeout = timeout});
    last_answer_ = answer.problem;
    return answer.problem.empty();
}

void Server::await_ready() {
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

std::optional<Outcome> Server::failure() {
    if (is_running() && failure_.problem.empty()) return std::nullopt;
    constexpr off_t last_bytes = 4096;
    std::string text(last_bytes, 0);
    const int log = fileno(log_.get());
    const off_t from = std::max<off_t>(lseek(log, 0, SEEK_END) - last_bytes, 0);
    text.resize(std::max<ssize_t>(pread(log, text.data(), text.size(), from), 0));
    OutputTail tail;
    tail.add(text);
    failure_.last_lines = tail.lines();
    failure_.step = Step::server;
    return failure_;
}

std::set<fs::path> Server::mapped_files() const {
    return child_ ? Descendants(group_).mapped_files() : std::set<fs::path>();
}

}  // namespace regress::process
