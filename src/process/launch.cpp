#include "process/launch.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "process/launched.hpp"
#include "process/proc_files.hpp"
#include "process/signals.hpp"
#include "process/strays.hpp"
#include "shell/secrets.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::process {
namespace {

// On a busy machine a threaded program may get no more than one core's time, so CPU time cannot tell. Any
// second thread counts, since its work may come in bursts too short to be seen.
class CoreWatch {
public:
    explicit CoreWatch(bool enabled) : next_look_(enabled ? interval : never) {}

    [[nodiscard]] double next_look() const { return next_look_; }

    void look_if_due(const Child& child) {
        if (child.age() < next_look_) return;
        const Descendants all(child.group());
        // A parent that has just forked is runnable beside its child for a moment.
        constexpr int looks_in_a_row = 3;
        crowded_in_a_row_ = all.runnable_threads > 1 ? crowded_in_a_row_ + 1 : 0;
        saw_several_ = all.threads > all.processes.size() || crowded_in_a_row_ == looks_in_a_row;
        next_look_ = saw_several_ ? never : child.age() + std::max(interval, child.age() / 1000);
    }

    [[nodiscard]] bool saw_several() const { return saw_several_; }

private:
    static constexpr double interval = 0.001;

    double next_look_;
    int crowded_in_a_row_ = 0;
    bool saw_several_ = false;
};

}  // namespace

void Outcome::end_with(int wait_status) {
    ending = WIFSIGNALED(wait_status) ? Ending::signalled : Ending::exited;
    status = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    if (ending == Ending::signalled) {
        problem = fmt::format("was killed by signal {} ({})", status, strsignal(status));
    } else if (status != 0) {
        problem = fmt::format("exited with status {}", status);
    }
}

int Outcome::signal() const {
    constexpr int shell_offset = 128;
    if (ending == Ending::signalled) return status;
    return status > shell_offset && status <= shell_offset + SIGSYS ? status - shell_offset : 0;
}

bool Outcome::was_killed() const {
    return contains(std::array{SIGKILL, SIGTERM, SIGHUP, SIGINT}, signal());
}

bool Outcome::was_cut_short() const {
    return signal() != 0 || timed_out() || ending == Ending::wanted_terminal;
}

Outcome launch(const Command& command, const LaunchOptions& options) {
    catch_signals();
    SharedWatchdog watchdog;
    // Git's maintenance and a build's compile server are the user's to keep.
    std::optional<Subreaper> strays;
    if (!options.spare_leftovers && !options.own_watchdog) strays.emplace();

    Launched launched(command, options, watchdog);
    CoreWatch watch(options.watch_cores);
    for (const Child* child = launched.child(); child != nullptr; watch.look_if_due(*child)) {
        launched.wait(std::min(options.timeout.value_or(never), watch.next_look()) - child->age());
        if (launched.has_ended(child->age())) break;
    }
    launched.reap();
    const std::vector<rusage> orphans = strays ? strays->end_strays() : std::vector<rusage>();
    Outcome outcome = launched.outcome();
    // A launcher may not wait for the process that did the work, as bubblewrap does not.
    for (const rusage& orphan : orphans) {
        outcome.cpu += cpu_seconds_of(orphan);
        if (options.measure_memory)
            outcome.peak_memory = std::max(outcome.peak_memory, 1024 * static_cast<double>(orphan.ru_maxrss));
    }
    outcome.several_cores = outcome.several_cores || watch.saw_several();
    return outcome;
}

void add_to_tail(std::string& tail, std::string_view bytes) {
    if (tail.size() > 2 * tail_bytes) tail.erase(0, tail.size() - tail_bytes);
    tail += bytes.substr(bytes.size() - std::min(bytes.size(), tail_bytes));
}

std::string last_lines_of(std::string_view tail) {
    constexpr std::size_t most_lines = 20;
    tail.remove_prefix(tail.size() - std::min(tail.size(), tail_bytes));
    tail = tail.substr(0, tail.find_last_not_of(" \t\r\n") + 1);
    std::size_t lines = 0;
    for (std::size_t at = tail.size(); at > 0; --at) {
        if (tail[at - 1] == '\n' && ++lines == most_lines) return std::string(tail.substr(at));
    }
    return std::string(tail);
}

std::string with_output(std::string_view summary, const Outcome& outcome) {
    if (outcome.last_lines.empty()) return std::string(summary);
    // An exception's message would end at a NUL.
    std::string quoted =
        indent(join(split(shell::output_with_secrets_masked(outcome.last_lines), '\0'), "\\x00"), "  | ");
    quoted.pop_back();
    return fmt::format("{}\n{}", summary, quoted);
}

void fail(std::string_view summary, const Outcome& outcome) {
    throw Failure(with_output(summary, outcome));
}

Outcome launch_or_fail(const Command& command, const LaunchOptions& options, std::string_view what) {
    Outcome outcome = launch(command, options);
    if (!outcome.problem.empty()) fail(fmt::format("{} {}", what, outcome.problem), outcome);
    return outcome;
}

}  // namespace regress::process
