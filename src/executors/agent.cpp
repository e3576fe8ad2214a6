#include "executors/agent.hpp"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>
#include <mutex>
#include <nlohmann/json.hpp>
#include <thread>

#include "executors/protocol.hpp"
#include "formats/own_json.hpp"
#include "measure/machine.hpp"
#include "process/run.hpp"
#include "process/signals.hpp"
#include "util/errors.hpp"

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
    for (int tries = 0; tries < 15 && !process::variable("SLURM_JOB_ID").empty(); ++tries) {
        std::this_thread::sleep_for(100ms);
        process::throw_if_interrupted();
    }
}

void launch_as_asked(const Message& message, std::atomic<bool>& has_watchdog) {
    auto [command, options] = read_launch(message);
    // Held back, so that nothing is sent while the command is being timed.
    constexpr std::size_t most_held = 1U << 22U;
    std::string held;
    if (options.on_output) {
        options.on_output = [&](std::string_view bytes) {
            if (held.append(bytes).size() > most_held)
                say({{"kind", "output"}, {"bytes", std::exchange(held, "")}});
        };
    }
    has_watchdog = options.own_watchdog;
    const process::Outcome outcome = process::launch_run(command, options);
    has_watchdog = false;
    if (!outcome.problem.empty() && outcome.ending != process::Ending::not_found && !outcome.timed_out())
        wait_for_notice();
    process::throw_if_interrupted();
    if (!held.empty()) say({{"kind", "output"}, {"bytes", held}});
    say(done_message(outcome));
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

}  // namespace

int run_as_agent(const fs::path& marker, const std::function<std::string()>& gpus) {
    // The other nodes of a run are held for the command's own srun.
    if (!marker.empty() && !process::variable("SLURM_PROCID").empty() &&
        process::variable("SLURM_PROCID") != "0")
        return 0;
    process::catch_signals();
    static std::atomic<bool> has_watchdog = false;
    std::thread(keep_watch, std::cref(has_watchdog)).detach();
    try {
        const bool is_remote = !marker.empty();
        if (is_remote) setenv("SLURM_OVERLAP", "1", 1);
        say({{"kind", "hello"},
             {"version", protocol_version},
             {"sees_marker", !is_remote || can_see(marker)},
             {"node", is_remote ? process::variable("SLURMD_NODENAME") : ""},
             {"cpu", process::current_cpu()},
             {"gpus", is_remote ? gpus() : ""},
             {"machine",
              is_remote ? formats::to_text(formats::to_json(measure::this_machine_with_tools())) : ""}});
        for (std::string line; std::getline(std::cin, line);) {
            if (const auto message = decode(line)) launch_as_asked(*message, has_watchdog);
        }
    } catch (const Interrupted&) {
        _exit(0);
    }
    process::end_helpers();
    _exit(0);
}

}  // namespace regress::executors
