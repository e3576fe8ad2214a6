#include "executors/piped_process.hpp"

#include <poll.h>

#include <algorithm>

#include "process/global_lock.hpp"
#include "process/signals.hpp"
#include "util/clock.hpp"
#include "util/errors.hpp"
#include "util/regex.hpp"

namespace regress::executors {

PipedProcess::PipedProcess(const std::vector<std::string>& words) {
    process::catch_signals();
    process::Command command{words, "/", inherited_environment()};
    // A user's own defaults for Slurm's commands would narrow a list, or come between us and the agent.
    static const Regex meddling(
        R"(\A(?:SQUEUE_|SCANCEL_|SLURM_(?:LABELIO|UNBUFFEREDIO|OVERLAP|STD(?:IN|OUT|ERR)MODE)\z|SRUN_(?:INPUT|OUTPUT|ERROR)\z))");
    std::erase_if(command.environment, [](const auto& setting) { return meddling.is_in(setting.first); });
    const fs::path program = process::find_program(command);
    if (program.empty())
        throw OptionError(Place::of_option("executor"),
                          "'{}' was not found; run this where Slurm's commands are, or use --executor local",
                          words.front());
    Pipe input = open_pipe();
    Pipe output = open_pipe();
    Pipe errors = open_pipe();
    fcntl(input.reader.number(), F_SETFL, 0);
    fcntl(input.writer.number(), F_SETFL, O_NONBLOCK);
    child_ = std::make_unique<process::Child>(program, command,
                                              std::map<int, int>{{STDIN_FILENO, input.reader.number()},
                                                                 {STDOUT_FILENO, output.writer.number()},
                                                                 {STDERR_FILENO, errors.writer.number()}});
    input_ = std::move(input.writer);
    output_ = std::move(output.reader);
    errors_ = std::move(errors.reader);
}

bool PipedProcess::send(std::string_view text) {
    constexpr double timeout_seconds = 30;
    for (const double start = steady_seconds();
         !text.empty() && steady_seconds() < start + timeout_seconds;) {
        const ssize_t written = write(input_.number(), text.data(), text.size());
        if (written < 0 && errno != EAGAIN) return false;
        if (written < 0) take_in(0.01);
        text.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return text.empty();
}

void PipedProcess::take_in(double seconds) {
    std::array<pollfd, 2> sources{{{output_.number(), POLLIN, 0}, {errors_.number(), POLLIN, 0}}};
    {
        const process::GlobalLockRelease waiting;
        poll(sources.data(), sources.size(), static_cast<int>(1000 * std::max(seconds, 0.0)) + 1);
    }
    std::array<char, 65536> buffer{};
    for (Descriptor* source : {&errors_, &output_}) {
        const ssize_t size = source->is_open() ? read(source->number(), buffer.data(), buffer.size()) : -1;
        if (size == 0) source->close();
        if (size > 0 && source == &errors_)
            process::add_to_tail(tail_, {buffer.data(), static_cast<std::size_t>(size)});
        if (size > 0 && source == &output_) unread_.append(buffer.data(), size);
    }
}

std::optional<std::string> PipedProcess::next_line(double seconds) {
    const double deadline = steady_seconds() + seconds;
    for (std::size_t searched = 0;;) {
        if (const std::size_t end = unread_.find('\n', searched); end != std::string::npos) {
            std::string line = unread_.substr(0, end);
            unread_.erase(0, end + 1);
            return line;
        }
        if (!output_.is_open()) unread_.clear();
        if (!output_.is_open() || steady_seconds() > deadline) return std::nullopt;
        searched = unread_.size();
        take_in(deadline - steady_seconds());
    }
}

bool PipedProcess::wait_for_end(double seconds) {
    for (const double deadline = steady_seconds() + seconds; child_->state() != process::Child::State::ended;
         unread_.clear()) {
        if (steady_seconds() > deadline) return false;
        take_in(0.01);
    }
    take_in(0);
    return true;
}

std::vector<std::string> ask(const std::vector<std::string>& words) {
    constexpr double timeout_seconds = 20;
    PipedProcess command(words);
    command.close_input();
    std::vector<std::string> lines;
    while (auto line = command.next_line(timeout_seconds)) lines.push_back(std::move(*line));
    return lines;
}

}  // namespace regress::executors
