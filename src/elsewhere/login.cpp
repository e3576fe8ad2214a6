#include "elsewhere/login.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>

#include "process/executor.hpp"
#include "process/signals.hpp"
#include "settings/options.hpp"
#include "shell/secrets.hpp"
#include "shell/words.hpp"
#include "util/clock.hpp"
#include "util/strings.hpp"

namespace regress::elsewhere {
namespace {

constexpr int milliseconds_in_a_wait = 50;
constexpr double seconds_in_a_wait = milliseconds_in_a_wait / 1000.0;

bool becomes_ready(int descriptor, short event) {
    pollfd end{descriptor, event, 0};
    const bool is_ready = poll(&end, 1, milliseconds_in_a_wait) > 0;
    process::throw_if_interrupted();
    return is_ready;
}

std::string text_from(const Descriptor& file, std::size_t start) {
    std::string text(std::max<off_t>(lseek(file.number(), 0, SEEK_END) - static_cast<off_t>(start), 0), 0);
    text.resize(
        std::max<ssize_t>(pread(file.number(), text.data(), text.size(), static_cast<off_t>(start)), 0));
    return text;
}

}  // namespace

Login::Login(const Route& route, const std::string& last_words, Progress& progress)
    : via_(route.via), progress_(&progress), errors_(memfd_create("via", MFD_CLOEXEC)) {
    process::catch_signals();
    const std::string line =
        via_ == here_word ? "sh" : fmt::format("{} sh", trim(shell::with_secrets_restored(via_)));
    if (const std::vector<std::string> masks = shell::masks_in(line); !masks.empty())
        throw OptionError(option::via, "a secret in '{}' is masked; export its value as {}", via_,
                          masks.front());
    shell::note_secrets_in(line);
    const process::Command command{shell::words_for(line), route.folder, inherited_environment()};
    const fs::path program = process::find_program(command);
    if (program.empty()) throw process::NodeLost(fmt::format("there is no '{}'", command.words.front()));
    Pipe input = open_pipe();
    Pipe output = open_pipe();
    fcntl(input.reader.number(), F_SETFL, 0);
    fcntl(input.writer.number(), F_SETFL, O_NONBLOCK);
    try {
        child_ = std::make_unique<process::Child>(program, command,
                                                  std::map<int, int>{{STDIN_FILENO, input.reader.number()},
                                                                     {STDOUT_FILENO, output.writer.number()},
                                                                     {STDERR_FILENO, errors_.number()}});
    } catch (const std::system_error& error) {
        throw process::NodeLost(fmt::format("it could not start: {}", error.what()));
    }
    to_it_ = std::move(input.writer);
    from_it_ = std::move(output.reader);
    start_guardian(last_words);
}

// The far side cannot tell our death from a cut, after which it is to go on. So a fork tells it.
void Login::start_guardian(const std::string& last_words) {
    Pipe lifeline = open_pipe();
    const std::vector<int> others = process::open_descriptors();
    const pid_t group = child_->group();
    guardian_ = fork();
    lifeline_ = std::move(lifeline.writer);
    if (guardian_ != 0) return;
    setpgid(0, 0);
    for (const int number : others) {
        if (number != lifeline.reader.number() && number != to_it() && number != from_it()) close(number);
    }
    pollfd end{lifeline.reader.number(), POLLIN, 0};
    while (poll(&end, 1, -1) < 0) {
    }
    [[maybe_unused]] const auto written = ::write(to_it(), last_words.data(), last_words.size());
    close(to_it());
    constexpr int most_waits = 300;
    std::array<char, 4096> ignored{};
    for (int waits = 0; waits < most_waits && read(from_it(), ignored.data(), ignored.size()) != 0; ++waits)
        poll(nullptr, 0, milliseconds_in_a_wait);
    kill(-group, SIGKILL);
    _exit(0);
}

Login::~Login() {
    take_terminal_back();
    if (guardian_ > 0 && kill(guardian_, SIGKILL) == 0) {
        while (waitpid(guardian_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }
    // It gets the time to end by itself, as a container's client needs to remove the container.
    to_it_.close();
    constexpr int most_milliseconds = 3000;
    for (int waited = 0; waited < most_milliseconds && child_->state() == process::Child::State::running;
         waited += 5)
        poll(nullptr, 0, 5);
}

bool Login::has_terminal() {
    if (!terminal_.is_open() && child_->state() == process::Child::State::wants_terminal) {
        terminal_ = Descriptor(open("/dev/tty", O_RDWR | O_CLOEXEC));
        progress_->step(fmt::format("Logging in with {}", via_));
        if (tcgetpgrp(terminal_.number()) != getpgrp() ||
            tcsetpgrp(terminal_.number(), child_->group()) != 0) {
            terminal_.close();
            throw process::NodeLost(
                "it asks for something on the terminal, which a job in the background lacks");
        }
    }
    // Its parts stop one by one.
    if (terminal_.is_open()) child_->signal_group(SIGCONT);
    return terminal_.is_open();
}

void Login::take_terminal_back() {
    if (!terminal_.is_open()) return;
    sigset_t stop;
    sigset_t before;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &stop, &before);
    tcsetpgrp(terminal_.number(), getpgrp());
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    terminal_.close();
}

// A slow login says why, as when it pulls an image or wants a link opened.
bool Login::pass_on_remarks() {
    std::string text = text_from(errors_, errors_shown_);
    text.resize(text.rfind('\n') + 1);
    errors_shown_ += text.size();
    for (const std::string& line : split(text, '\n')) {
        if (!trim(line).empty()) progress_->step(fmt::format("  | {}", trim(line)));
    }
    return !text.empty();
}

std::string Login::remarks() const {
    return process::with_output("",
                                {.last_lines = process::last_lines_of(passed_over_ + text_from(errors_, 0))});
}

void Login::reject_end() {
    constexpr int most_waits = 20;
    for (int waits = 0; waits < most_waits && child_->state() != process::Child::State::ended; ++waits)
        poll(nullptr, 0, milliseconds_in_a_wait);
    siginfo_t news{};
    waitid(P_PID, child_->group(), &news, WEXITED | WNOHANG | WNOWAIT);
    // While it had the terminal, Ctrl-C went to it alone.
    if (terminal_.is_open() && news.si_code == CLD_KILLED && news.si_status == SIGINT)
        std::ignore = raise(SIGINT);
    process::throw_if_interrupted();
    throw process::NodeLost(news.si_code == CLD_EXITED
                                ? fmt::format("it exited with status {}", news.si_status)
                                : "it was closed");
}

void Login::write(std::string_view bytes, double seconds) {
    for (double silence = 0; !bytes.empty();) {
        silence = becomes_ready(to_it(), POLLOUT) || has_terminal() ? 0 : silence + seconds_in_a_wait;
        if (silence > seconds) throw process::NodeLost(fmt::format("it took nothing for {:g} s", seconds));
        const ssize_t written = ::write(to_it(), bytes.data(), bytes.size());
        if (written < 0 && errno != EAGAIN) reject_end();
        bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
}

// Byte by byte, since what follows the last such line is for a Wire.
std::string Login::await_line(std::string_view opening, double seconds) {
    constexpr double seconds_in_patience = 3;
    const double start = steady_seconds();
    std::string line;
    for (double silence = 0; silence <= seconds;) {
        char letter = 0;
        const ssize_t got = read(from_it(), &letter, 1);
        if (got == 0) reject_end();
        if (got < 0) {
            const bool is_slow = terminal_.is_open() || steady_seconds() > start + seconds_in_patience;
            if (is_slow && !terminal_.is_open() && !std::exchange(has_said_why_, true))
                progress_->step("Waiting for " + via_);
            const bool has_spoken = is_slow && pass_on_remarks();
            if (!becomes_ready(from_it(), POLLIN)) silence += seconds_in_a_wait;
            if (has_terminal() || has_spoken) silence = 0;
        } else if (letter != '\n') {
            line += letter;
        } else if (line.starts_with(opening)) {
            take_terminal_back();
            return line.substr(opening.size());
        } else {
            if (!trim(line).empty()) process::add_to_tail(passed_over_, line + '\n');
            line.clear();
        }
    }
    throw process::NodeLost(fmt::format("it gave no answer for {:g} s", seconds));
}

}  // namespace regress::elsewhere
