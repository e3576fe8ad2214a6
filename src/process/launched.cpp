#include "process/launched.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>

#include "process/lean_parent.hpp"
#include "process/signals.hpp"
#include "results/units.hpp"

namespace regress::process {
namespace {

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

double cpu_seconds_of(const rusage& usage) {
    return seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
}

Outcome refusal_of(const Command& command, const std::system_error& error) {
    return {.ending = Ending::not_started,
            .problem = fmt::format("could not start '{}': {}", command.words.front(), error.what())};
}

Launched::Launched(const Command& command, const LaunchOptions& options, SharedWatchdog& watchdog)
    : options_(&options), shared_watchdog_(&watchdog) {
    if (options.errors_apart) errors_ = open_pipe();
    if (options.enough) matches_.emplace(*options.enough);
    catch_signals();
    throw_if_interrupted();
    try {
        start(command);
    } catch (const fs::filesystem_error&) {
        throw;
    } catch (const std::system_error& error) {
        outcome_ = refusal_of(command, error);
    }
    if (child_ && options.own_watchdog) watchdog_.emplace(child_->group());
}

void Launched::start(const Command& command) {
    const auto lacks = [&](std::string problem) {
        outcome_ = {.ending = Ending::not_found, .problem = std::move(problem)};
    };
    if (std::error_code ignored; !fs::is_directory(command.folder, ignored)) {
        lacks(fmt::format("could not start: its folder '{}' was not found",
                          command.folder.filename().string()));
        return;
    }
    const fs::path program = find_program(command);
    if (program.empty()) {
        lacks(fmt::format("could not start: '{}' was not found", command.words.front()));
        return;
    }
    if (!options_->result_file.empty()) fs::remove(options_->result_file);

    std::map<int, int> outputs{{STDOUT_FILENO, output_.writer.number()},
                               {STDERR_FILENO, (options_->errors_apart ? errors_ : output_).writer.number()}};
    const fs::path& file = options_->input;
    const Descriptor input(file.empty() ? -1 : open((command.folder / file).c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.empty() && !input.is_open()) {
        lacks(fmt::format("could not read its input '{}': {}", file.string(), std::strerror(errno)));
        return;
    }
    if (input.is_open()) outputs[STDIN_FILENO] = input.number();

    const ScopedAffinity confinement(options_->cpus);
    if (options_->measure_memory) {
        accounts_ = open_pipe();
        outputs[exit_info_descriptor] = accounts_.writer.number();
        child_.emplace(
            own_program,
            Command{lean_parent_words(program, command.words), command.folder, command.environment}, outputs,
            shared_watchdog_);
    } else {
        child_.emplace(program, command, outputs, shared_watchdog_);
    }
}

void Launched::wait(double seconds) {
    std::array<pollfd, 3> sources{{{output_.reader.number(), POLLIN, 0},
                                   {errors_.reader.number(), POLLIN, 0},
                                   {signal_descriptor(), POLLIN, 0}}};
    poll(sources.data(), sources.size(),
         static_cast<int>(std::ceil(std::clamp(seconds, 0.0, 3600.0) * 1000)));
    if (sources[0].revents != 0) read_from(output_);
    if (sources[1].revents != 0) read_from(errors_);
    if (sources[2].revents != 0) acknowledge_signals();
}

bool Launched::read_from(const Pipe& pipe) {
    static thread_local std::array<char, 65536> buffer;
    const ssize_t size = read(pipe.reader.number(), buffer.data(), buffer.size());
    if (size <= 0) return false;
    const std::string_view bytes(buffer.data(), size);
    add_to_tail(tail_, bytes);
    (&pipe == &output_ ? in_output_ : in_errors_).add(bytes);
    if (&pipe == &output_ && matches_) matches_->add(bytes);
    if (&pipe == &output_ && options_->on_output) options_->on_output(bytes);
    return true;
}

void Launched::end_group(Child& child) {
    constexpr double seconds_to_obey = 1;
    child.signal_group(SIGTERM);
    const double deadline = child.age() + seconds_to_obey;
    while (child.state() == Child::State::running && child.age() < deadline) wait(deadline - child.age());
    child.signal_group(SIGKILL);
}

bool Launched::has_ended(double seconds) {
    if (!child_) return true;
    const Child::State state = child_->state();
    // Asked whenever it prints, since many kernels tell only root once it has ended.
    if (options_->watch_addresses && !outcome_.had_fixed_addresses)
        outcome_.had_fixed_addresses = child_->has_fixed_addresses();
    if (matches_ && matches_->is_enough()) {
        had_enough_at_ = seconds;
        end_group(*child_);
        return true;
    }
    if (state == Child::State::ended) return true;
    const double timeout = options_->timeout.value_or(never);
    if (state == Child::State::running && stop_signal() == 0 && seconds < timeout) return false;

    end_group(*child_);
    was_interrupted_ = stop_signal() != 0;
    outcome_.ending = seconds >= timeout ? Ending::timed_out : Ending::wanted_terminal;
    outcome_.problem = state == Child::State::wants_terminal
                           ? "waited for input from the terminal, which it does not get"
                           : fmt::format("was stopped at its time limit of {}", format_value(timeout, "s"));
    return true;
}

void Launched::reap() {
    if (!child_) return;
    watchdog_.reset();
    if (!options_->spare_leftovers || was_interrupted_) child_->signal_group(SIGKILL);
    shared_watchdog_->watch(0);
    exit_info_ = child_->collect();
}

Outcome Launched::outcome(std::optional<double> wall) {
    if (!child_) return outcome_;
    // What it left in the pipes. Bounded, since its own children may write for ever.
    constexpr int most_reads = 32;
    for (const Pipe* pipe : {&output_, &errors_}) {
        for (int reads = 0; reads < most_reads && pipe->reader.is_open() && read_from(*pipe); ++reads) {
        }
    }
    // A service manager may signal our children along with us; their deaths are then not failures.
    if (was_interrupted_ || exit_info_.status != 0) throw_if_interrupted();

    const bool accounted =
        options_->measure_memory && read(accounts_.reader.number(), &exit_info_, sizeof exit_info_) > 0;
    const int status = exit_info_.status;
    const bool is_accepted = WIFEXITED(status) && options_->accepted_exits.contains(WEXITSTATUS(status));
    if (outcome_.ending == Ending::exited && !is_accepted && !(matches_ && matches_->is_enough()))
        outcome_.end_with(status);
    for (ForbiddenLines* lines : {&in_output_, &in_errors_}) {
        if (outcome_.problem.empty()) outcome_.problem = lines->finish();
    }
    outcome_.last_lines = last_lines_of(tail_);
    outcome_.wall = wall.value_or(had_enough_at_.value_or(exit_info_.seconds));
    outcome_.cpu = cpu_seconds_of(exit_info_.usage);
    outcome_.peak_memory = accounted ? 1024 * static_cast<double>(exit_info_.usage.ru_maxrss) : 0;
    outcome_.several_cores = outcome_.cpu > 1.1 * wall.value_or(exit_info_.seconds) + 0.001;
    outcome_.result = result_in(options_->result_file);
    return std::move(outcome_);
}

}  // namespace regress::process
