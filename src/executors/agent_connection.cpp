#include "executors/agent_connection.hpp"

#include <fmt/core.h>

#include "process/signals.hpp"
#include "util/clock.hpp"
#include "util/errors.hpp"
#include "util/strings.hpp"

namespace regress::executors {
namespace {

// Slurm itself may take minutes to find that a node is dead.
constexpr double seconds_of_silence = 10 * seconds_between_signs_of_life;

std::size_t next_serial() {
    static std::size_t connections = 0;
    return ++connections;
}

}  // namespace

AgentConnection::AgentConnection(const std::vector<std::string>& words)
    : process_(words), serial_(next_serial()) {}

void AgentConnection::give_up(std::string_view why) {
    process_.wait_for_end(1);
    process::throw_if_interrupted();
    const std::string complaints(trim(process_.complaints()));
    throw process::NodeLost(complaints.empty() ? std::string(why) : complaints);
}

void AgentConnection::send(const Message& message) {
    if (!process_.send(encode(message))) give_up("it stopped listening");
}

std::optional<Message> AgentConnection::receive() {
    constexpr double moment = 0.1;
    process::throw_if_interrupted();
    const auto line = process_.next_line(moment);
    if (!line && process_.is_over()) give_up("it ended without a word");
    return line ? decode(*line) : std::nullopt;
}

Message AgentConnection::await(std::string_view kind,
                               const std::function<void(std::string_view)>& on_output) {
    // Counted in waits, so that being stopped ourselves, as by Ctrl-Z, is not taken for its silence.
    for (double silence = 0; silence < seconds_of_silence;) {
        const double start = steady_seconds();
        auto message = receive();
        silence = message ? 0 : silence + std::min(steady_seconds() - start, 1.0);
        if (message && message->at("kind") == std::string(kind)) return std::move(*message);
        if (message && message->at("kind") == "output" && on_output)
            on_output(message->at("bytes").get_ref<const std::string&>());
    }
    give_up(fmt::format("it gave no sign of life for {} s", seconds_of_silence));
}

const Hello* AgentConnection::await_hello() {
    if (hello_) return &*hello_;
    const auto message = receive();
    if (!message || message->at("kind") != "hello") return nullptr;
    if (message->at("version") != protocol_version)
        throw UsageError("regress was replaced by another version while it ran; run the same command again");
    cpu_ = message->at("cpu");
    return &hello_.emplace(
        Hello{message->at("sees_marker"), message->at("node"), message->at("gpus"), message->at("machine")});
}

process::Outcome AgentConnection::launch(const process::Command& command,
                                         const process::LaunchOptions& options) {
    send(launch_message(command, options));
    const Message done = await("done", options.on_output);
    cpu_ = done.at("cpu");
    process::Outcome outcome = read_done(done);
    if (!outcome.problem.empty() && !node().empty()) outcome.problem += " on " + node();
    return outcome;
}

}  // namespace regress::executors
