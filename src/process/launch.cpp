#include "process/launch.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>
#include <limits>

#include "process/child.hpp"
#include "process/descendants.hpp"
#include "process/descriptor.hpp"
#include "process/lean_parent.hpp"
#include "process/output_tail.hpp"
#include "process/signals.hpp"
#include "process/subreaper.hpp"
#include "process/watchdog.hpp"
#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/strings.hpp"

namespace regress::process {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
constexpr double seconds_to_obey_sigterm = 1;

// The child's output, on its way to the tail and to whoever listens.
class Streams {
public:
    explicit Streams(const LaunchOptions& options) : listener_(&options.on_output), output_(open_pipe()) {
        if (options.errors_apart) errors_ = open_pipe();
    }

    [[nodiscard]] std::map<int, int> for_child() const {
        const Pipe& errors = errors_.writer.is_open() ? errors_ : output_;
        return {{STDOUT_FILENO, output_.writer.number()}, {STDERR_FILENO, errors.writer.number()}};
    }

    // Waits for output or a signal. We hold the writing ends open, so only the child's end ends a run.
    void pump(double seconds) {
        std::array<pollfd, 3> sources{{{output_.reader.number(), POLLIN, 0},
                                       {errors_.reader.number(), POLLIN, 0},
                                       {signal_descriptor(), POLLIN, 0}}};
        poll(sources.data(), sources.size(),
             static_cast<int>(std::ceil(std::clamp(seconds, 0.0, 3600.0) * 1000)));
        if (sources[0].revents != 0) read_from(output_);
        if (sources[1].revents != 0) read_from(errors_);
        if (sources[2].revents != 0) acknowledge_signals();
    }

    // Takes what an ended child left in the pipes. Bounded, since its own children may write for ever.
    void drain() {
        constexpr int most_reads = 32;
        for (const Pipe* pipe : {&output_, &errors_}) {
            for (int reads = 0; reads < most_reads && pipe->reader.is_open() && read_from(*pipe); ++reads) {
            }
        }
    }

    [[nodiscard]] std::string last_lines() const { return tail_.lines(); }

private:
    bool read_from(const Pipe& pipe) {
        thread_local std::array<char, 65536> buffer;
        const ssize_t size = read(pipe.reader.number(), buffer.data(), buffer.size());
        if (size <= 0) return false;
        const std::string_view bytes(buffer.data(), size);
        tail_.add(bytes);
        if (&pipe == &output_ && *listener_) (*listener_)(bytes);
        return true;
    }

    const std::function<void(std::string_view)>* listener_;
    Pipe output_;
    Pipe errors_;
    OutputTail tail_;
};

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

void end_group(Child& child, Streams& streams) {
    child.signal_group(SIGTERM);
    const double deadline = child.age() + seconds_to_obey_sigterm;
    while (child.state() == Child::State::running && child.age() < deadline)
        streams.pump(deadline - child.age());
    child.signal_group(SIGKILL);
}

// Returns once the child has ended or been killed. In the second case, it says why.
std::string supervise(Child& child, Streams& streams, CoreWatch& watch, double timeout) {
    for (;;) {
        streams.pump(std::min(timeout, watch.next_look()) - child.age());
        const Child::State state = child.state();
        if (state == Child::State::ended) return "";
        if (state == Child::State::running && stop_signal() == 0 && child.age() < timeout) {
            watch.look_if_due(child);
            continue;
        }
        end_group(child, streams);
        throw_if_interrupted();
        if (state == Child::State::wants_terminal)
            return "waited for input from the terminal, which it does not get";
        return fmt::format("was stopped at its time limit of {}", format_value(timeout, "s"));
    }
}

// Not by a fault of its own, such as SIGSEGV.
bool is_killed(int status) {
    constexpr int shell_offset = 128;
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - shell_offset;
    return signal == SIGKILL || signal == SIGTERM || signal == SIGHUP || signal == SIGINT;
}

bool is_signalled(int status) {
    constexpr int shell_offset = 128;
    return WIFSIGNALED(status) ||
           (WEXITSTATUS(status) > shell_offset && WEXITSTATUS(status) <= shell_offset + SIGSYS);
}

std::optional<std::string> result_in(const fs::path& file) {
    std::error_code absent;
    const std::uintmax_t size = file.empty() ? 0 : fs::file_size(file, absent);
    if (file.empty() || absent) return std::nullopt;
    std::string bytes(std::min<std::uintmax_t>(size, most_result_bytes + 1), 0);
    std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
}

double seconds_of(timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

Outcome launch(const Command& command, const LaunchOptions& options) {
    catch_signals();
    throw_if_interrupted();
    if (std::error_code ignored; !fs::is_directory(command.folder, ignored))
        return {.problem = fmt::format("could not start: its folder '{}' was not found",
                                       command.folder.filename().string()),
                .found = false};
    const fs::path program = find_program(command);
    if (program.empty()) {
        return {.problem = fmt::format("could not start: '{}' was not found", command.words.front()),
                .found = false};
    }

    if (!options.result_file.empty()) fs::remove(options.result_file);
    SharedWatchdog shared_watchdog;
    // Git's maintenance and a build's compile server are the user's to keep.
    std::optional<Subreaper> strays;
    if (!options.spare_leftovers && !options.own_watchdog) strays.emplace();
    Streams streams(options);
    std::map<int, int> outputs = streams.for_child();
    const Descriptor input(
        options.input.empty() ? -1 : open((command.folder / options.input).c_str(), O_RDONLY | O_CLOEXEC));
    if (!options.input.empty() && !input.is_open())
        return {.problem = fmt::format("could not read its input '{}': {}", options.input.string(),
                                       std::strerror(errno)),
                .found = false};
    if (input.is_open()) outputs[STDIN_FILENO] = input.number();
    Pipe accounts;
    std::optional<Child> child;
    try {
        const ScopedAffinity confinement(options.cpus);
        if (options.measure_memory) {
            accounts = open_pipe();
            outputs[exit_info_descriptor] = accounts.writer.number();
            child.emplace(
                own_program,
                Command{lean_parent_words(program, command.words), command.folder, command.environment},
                outputs, &shared_watchdog);
        } else {
            child.emplace(program, command, outputs, &shared_watchdog);
        }
    } catch (const std::system_error& error) {
        return {.problem = fmt::format("could not start '{}': {}", command.words.front(), error.what())};
    }

    std::optional<Watchdog> watchdog;
    if (pid_t group = child->group(); options.own_watchdog) watchdog.emplace(group);
    CoreWatch watch(options.watch_cores);
    const std::string cut_short = supervise(*child, streams, watch, options.timeout.value_or(never));
    const bool timed_out = !cut_short.empty() && child->age() >= options.timeout.value_or(never);
    watchdog.reset();
    if (!options.spare_leftovers) child->signal_group(SIGKILL);
    shared_watchdog.watch(0);
    ExitInfo exit_info = child->collect();
    strays.reset();
    streams.drain();
    // A service manager may signal our children along with us; their deaths are then not failures.
    if (exit_info.status != 0) throw_if_interrupted();
    const bool accounted =
        options.measure_memory && read(accounts.reader.number(), &exit_info, sizeof exit_info) > 0;

    if (WIFEXITED(exit_info.status) && options.accepted_exits.contains(WEXITSTATUS(exit_info.status)))
        exit_info.status = 0;
    const double cpu = seconds_of(exit_info.usage.ru_utime) + seconds_of(exit_info.usage.ru_stime);
    return {.problem = cut_short.empty() ? problem_in(exit_info.status) : cut_short,
            .last_lines = streams.last_lines(),
            .timed_out = timed_out,
            .signalled = is_signalled(exit_info.status),
            .wall = exit_info.seconds,
            .cpu = cpu,
            .peak_memory = accounted ? 1024 * static_cast<double>(exit_info.usage.ru_maxrss) : 0,
            .several_cores = watch.saw_several() || cpu > 1.1 * exit_info.seconds + 0.001,
            .result = result_in(options.result_file),
            .was_killed = cut_short.empty() && is_killed(exit_info.status)};
}

std::string with_output(std::string_view summary, const Outcome& outcome) {
    if (outcome.last_lines.empty()) return std::string(summary);
    // An exception's message would end at a NUL.
    std::string quoted = indent(join(split(outcome.last_lines, '\0'), "\\x00"), "  | ");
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
