#include "process/server.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>

#include "process/launched.hpp"
#include "process/lock.hpp"
#include "process/proc_files.hpp"
#include "results/units.hpp"
#include "util/clock.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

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

double total_of(const std::optional<EventCounter>& counter) {
    return counter ? counter->total().value_or(0) : 0;
}

}  // namespace

Server::Server(ServerSpec spec, Counting counting)
    : spec_(std::move(spec)), port_(free_port()), log_(std::tmpfile(), std::fclose) {
    if (!log_) throw std::system_error(errno, std::generic_category(), "cannot make a server's log");
    const int log = fileno(log_.get());
    fcntl(log, F_SETFD, FD_CLOEXEC);
    fcntl(log, F_SETFL, O_APPEND);
    if (counting != Counting::nothing) instructions_.emplace(EventCounter::Event::instructions);
    if (counting == Counting::cycles_too) cycles_.emplace(EventCounter::Event::cycles);
    const Command command = with_port(spec_.command);
    if (command == spec_.command && is_served_by_another()) return;
    try {
        child_ = std::make_unique<Child>(find_program(command), command,
                                         std::map<int, int>{{STDOUT_FILENO, log}, {STDERR_FILENO, log}},
                                         &watchdog_);
    } catch (const std::system_error& error) {
        failure_ = refusal_of(command, error);
    }
    await_ready();
}

// On a fixed port, a server that the user has left running would answer for every side.
bool Server::is_served_by_another() {
    static const Regex number(R"(\b[1-9]\d{1,4}\b)");
    const std::string line = spec_.ready ? join(spec_.ready->words, " ") : "";
    for (const Regex::Groups& found : number.find_all(line)) {
        const int port = std::stoi(std::string(found[0]));
        if (port > std::numeric_limits<std::uint16_t>::max() || !takes_connections(port) || !is_ready(1))
            continue;
        failure_ = {
            .ending = Ending::not_started,
            .problem = fmt::format(
                "was not started, since another program answers on port {}; end that, or use {{port}}",
                port)};
        return true;
    }
    return false;
}

void Server::await_ready() {
    // A check that hangs is cut short, so that the server's death is noticed.
    for (Backoff backoff; is_running() && !is_ready(1 + seconds_to_start_); backoff.pause()) {
        seconds_to_start_ = child_->age();
        if (seconds_to_start_ < spec_.ready_timeout) continue;
        failure_.ending = Ending::not_started;
        failure_.problem =
            fmt::format("was not ready after {} ({}); mend it, or raise --ready-timeout",
                        format_value(spec_.ready_timeout, "s"),
                        spec_.ready ? "--ready " + last_answer_ : "nothing listens on its {port}");
        return;
    }
}

bool Server::is_ready(double timeout) {
    if (!spec_.ready) return takes_connections(port_);
    const Outcome answer = launch(with_port(*spec_.ready), {.timeout = timeout});
    last_answer_ = answer.problem;
    return answer.problem.empty();
}

bool Server::is_running() {
    if (child_ && child_->state() == Child::State::ended) {
        child_->signal_group(SIGKILL);
        watchdog_.watch(0);
        failure_ = {};
        failure_.end_with(child_->collect().status);
        if (failure_.problem.empty()) failure_.problem = "ended by itself, and must stay in the foreground";
        child_.reset();
    }
    return child_ != nullptr;
}

Command Server::with_port(Command command) const {
    static const Regex token(port_token);
    const std::string port = std::to_string(port_);
    for (std::string& word : command.words) token.replace_all(word, port.c_str());
    for (auto& [name, value] : command.environment) token.replace_all(value, port.c_str());
    return command;
}

std::optional<Outcome> Server::failure() {
    if (is_running() && failure_.problem.empty()) return std::nullopt;
    std::string text(tail_bytes, 0);
    const int log = fileno(log_.get());
    const off_t from = std::max<off_t>(lseek(log, 0, SEEK_END) - std::ssize(text), 0);
    text.resize(std::max<ssize_t>(pread(log, text.data(), text.size(), from), 0));
    failure_.last_lines = last_lines_of(text);
    failure_.step = Step::server;
    return failure_;
}

// The counters take in all that this thread starts, so the client's own counts come off.
Outcome Server::account_for(const std::function<Outcome()>& client) {
    constexpr off_t most_log_bytes = 16 << 20;
    const int log = fileno(log_.get());
    if (lseek(log, 0, SEEK_END) > most_log_bytes) std::ignore = ftruncate(log, 0);
    const double cpu = Descendants(child_->group()).cpu_seconds();
    const double instructions = total_of(instructions_);
    const double cycles = total_of(cycles_);
    Outcome outcome = client();
    outcome.cpu = std::max(Descendants(child_->group()).cpu_seconds() - cpu, 0.0);
    outcome.instructions = total_of(instructions_) - instructions - outcome.instructions;
    outcome.cycles = total_of(cycles_) - cycles - outcome.cycles;
    return outcome;
}

double Server::end() {
    if (!child_) return 0;
    constexpr double seconds_to_obey = 2;
    const Descendants all(child_->group());
    const double of_the_living = all.peak_memory();
    all.signal(SIGTERM);
    for (const double deadline = steady_seconds() + seconds_to_obey;
         child_->state() != Child::State::ended && steady_seconds() < deadline;)
        usleep(200);
    all.signal(SIGKILL);
    child_->signal_group(SIGKILL);
    watchdog_.watch(0);
    // This also knows of workers that have ended, but it is never less than our own size.
    const auto largest = child_->collect().usage.ru_maxrss;
    child_.reset();
    rusage own{};
    getrusage(RUSAGE_SELF, &own);
    return std::max(of_the_living, largest > own.ru_maxrss ? 1024 * static_cast<double>(largest) : 0);
}

}  // namespace regress::process
