#include "executors/agent.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>
#include <mutex>
#include <nlohmann/json.hpp>
#include <thread>

#include "formats/own_json.hpp"
#include "measure/machine.hpp"
#include "process/run.hpp"
#include "process/signals.hpp"
#include "util/clock.hpp"
#include "util/errors.hpp"
#include "util/strings.hpp"

namespace regress::executors {
namespace {

using namespace std::chrono_literals;

void say(const Message& message) {
    static std::mutex one_at_a_time;
    const std::lock_guard held(one_at_a_time);
    std::cout << encode(message) << std::flush;
}

// A network file system may take a moment to show a new file.
bool can_see(const fs::path& marker) {
    std::error_code hidden;
    for (int tries = 0; tries < 10 && !fs::exists(marker, hidden); ++tries) {
        const fs::directory_iterator refresh(marker.parent_path(), hidden);
        std::this_thread::sleep_for(200ms);
    }
    return fs::exists(marker, hidden);
}

// Slurm signals a job's processes one by one, so a child's death may come just before our own notice.
void wait_for_notice() {
    for (int tries = 0; tries < 15 && !own_variable("SLURM_JOB_ID").empty(); ++tries) {
        std::this_thread::sleep_for(100ms);
        process::throw_if_interrupted();
    }
}

void launch_as_asked(const Message& message, std::atomic<bool>& has_watchdog) {
    has_watchdog = message.at("options").get<process::LaunchOptions>().own_watchdog;
    const auto [outcome, held] = launch_from(message, say);
    has_watchdog = false;
    if (!outcome.problem.empty() && outcome.ending != process::Ending::not_found && !outcome.timed_out())
        wait_for_notice();
    process::throw_if_interrupted();
    if (!held.empty()) say({{"kind", "output"}, {"bytes", held}});
    say({{"kind", "done"}, {"outcome", outcome}, {"cpu", process::current_cpu()}});
}

// Gives signs of life until the input is closed, and then ends the process.
[[noreturn]] void keep_watch(const std::atomic<bool>& has_watchdog) {
    for (pollfd input{STDIN_FILENO, POLLRDHUP, 0}; input.revents == 0 && process::stop_signal() == 0;
         say({{"kind", "alive"}}))
        poll(&input, 1, 1000 * seconds_between_signs_of_life);
    // A watchdog kills at once, before anyone takes over the build's folder. Other commands get their notice.
    if (!has_watchdog) {
        kill(getpid(), SIGTERM);
        std::this_thread::sleep_for(2s);
    }
    _exit(0);
}

// Slurm itself may take minutes to find that a node is dead.
constexpr double seconds_of_silence = 10 * seconds_between_signs_of_life;

}  // namespace

std::pair<process::Outcome, std::string> launch_from(const Message& message,
                                                     const std::function<void(const Message&)>& send) {
    process::LaunchOptions options = message.at("options");
    constexpr std::size_t most_held = 1U << 22U;
    std::string held;
    if (options.on_output) {
        options.on_output = [&](std::string_view bytes) {
            if (held.append(bytes).size() > most_held)
                send({{"kind", "output"}, {"bytes", std::exchange(held, "")}});
        };
    }
    process::Outcome outcome = process::launch_run(message.at("command").get<process::Command>(), options);
    return {std::move(outcome), std::move(held)};
}

int run_as_agent(const fs::path& marker, const std::function<std::string()>& gpus) {
    // The other nodes of a run are held for the command's own srun.
    if (!marker.empty() && !own_variable("SLURM_PROCID").empty() && own_variable("SLURM_PROCID") != "0")
        return 0;
    process::catch_signals();
    static std::atomic<bool> has_watchdog = false;
    std::thread(keep_watch, std::cref(has_watchdog)).detach();
    try {
        const bool is_remote = !marker.empty();
        if (is_remote) setenv("SLURM_OVERLAP", "1", 1);
        Hello hello{.sees_marker = true};
        if (is_remote)
            hello = {can_see(marker), own_variable("SLURMD_NODENAME"), gpus(),
                     formats::to_text(formats::to_json(measure::this_machine_with_tools()))};
        say({{"kind", "hello"},
             {"version", protocol_version},
             {"hello", hello},
             {"cpu", process::current_cpu()}});
        for (std::string line; std::getline(std::cin, line);) {
            if (const auto message = decode(line)) launch_as_asked(*message, has_watchdog);
        }
    } catch (const Interrupted&) {
        _exit(0);
    }
    process::end_helpers();
    _exit(0);
}

AgentConnection::AgentConnection(const std::vector<std::string>& words) : process_(words) {
    static std::size_t connections = 0;
    serial_ = ++connections;
}

void AgentConnection::give_up(std::string_view why) {
    process_.wait_for_end(1);
    process::throw_if_interrupted();
    const std::string complaints(trim(process_.complaints()));
    throw process::NodeLost(complaints.empty() ? std::string(why) : complaints);
}

std::optional<Message> AgentConnection::receive() {
    constexpr double moment = 0.1;
    process::throw_if_interrupted();
    const auto line = process_.next_line(moment);
    if (!line && process_.is_over()) give_up("it ended without a word");
    return line ? decode(*line) : std::nullopt;
}

Message AgentConnection::await_done(const std::function<void(std::string_view)>& on_output) {
    // Counted in waits, so that being stopped ourselves, as by Ctrl-Z, is not taken for its silence.
    for (double silence = 0; silence < seconds_of_silence;) {
        const double start = steady_seconds();
        auto message = receive();
        silence = message ? 0 : silence + std::min(steady_seconds() - start, 1.0);
        if (message && message->at("kind") == "done") return std::move(*message);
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
    return &hello_.emplace(message->at("hello").get<Hello>());
}

process::Outcome AgentConnection::launch(const process::Command& command,
                                         const process::LaunchOptions& options) {
    if (!process_.send(encode({{"kind", "launch"}, {"command", command}, {"options", options}})))
        give_up("it stopped listening");
    const Message done = await_done(options.on_output);
    cpu_ = done.at("cpu");
    process::Outcome outcome = done.at("outcome");
    if (!outcome.problem.empty() && !node().empty()) outcome.problem += " on " + node();
    return outcome;
}

}  // namespace regress::executors
