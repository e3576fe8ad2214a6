#include "elsewhere/far_job.hpp"

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <iostream>

#include "process/command.hpp"
#include "process/lock.hpp"
#include "process/signals.hpp"
#include "process/strays.hpp"
#include "util/clock.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/printable.hpp"

namespace regress::elsewhere {
namespace {

// Each line is a letter for its kind, and a text.
constexpr const char* events_file = "events";
constexpr const char* attendance_file = "attended";
constexpr const char* stop_file = "stop";
constexpr const char* result_file = "result";
constexpr const char* output_file = "output";
constexpr const char* errors_file = "errors";

// For a job that was told to stop, to write what it has.
constexpr double seconds_to_stop = 10;

void wait_a_moment() {
    std::this_thread::sleep_for(std::chrono::duration<double>(moment));
}

class EventWriter : public Progress {
public:
    explicit EventWriter(const fs::path& file) : file_(file, std::ios::app) {}

    void step(const std::string& line) override { file_ << 's' << printable(line) << '\n' << std::flush; }

    void update(const std::function<std::string()>& describe) override {
        constexpr double interval = 0.5;
        constexpr double share_of_time = 0.02;
        const double now = steady_seconds();
        if (now < next_update_) return;
        file_ << 'u' << printable(describe()) << '\n' << std::flush;
        next_update_ = now + std::max(interval, (steady_seconds() - now) / share_of_time);
    }

private:
    std::ofstream file_;
    double next_update_ = 0;
};

// If we have to exit, the watchdogs end what we have started.
[[noreturn]] void stop_when_due(const fs::path& folder, double most_seconds_alone) {
    std::int64_t attended = 0;
    for (double alone = 0; alone < most_seconds_alone && access((folder / stop_file).c_str(), F_OK) != 0;
         wait_a_moment()) {
        const std::int64_t before = std::exchange(attended, write_time(folder / attendance_file));
        alone = attended == before ? alone + moment : 0;
    }
    kill(getpid(), SIGTERM);
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds_to_stop));
    _exit(1);
}

}  // namespace

void JobFolder::start(const Message& request, Descriptor mirror_lock) const {
    fs::create_directories(folder_);
    const Descriptor own_lock = process::try_lock(folder_, process::Hold::alone);
    std::ofstream(folder_ / attendance_file).flush();
    // Through a pipe, since it may hold the secrets that the user typed.
    Pipe input = open_pipe();
    fcntl(input.reader.number(), F_SETFL, 0);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input.reader.number(), STDIN_FILENO);
    for (const auto& [number, name] : {std::pair(STDOUT_FILENO, output_file), {STDERR_FILENO, errors_file}})
        posix_spawn_file_actions_addopen(&files, number, (folder_ / name).c_str(),
                                         O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
    for (const int lock : {own_lock.number(), mirror_lock.number()}) {
        if (lock >= 0) posix_spawn_file_actions_adddup2(&files, lock, lock);
    }
    posix_spawnattr_t session;
    posix_spawnattr_init(&session);
    posix_spawnattr_setflags(&session, POSIX_SPAWN_SETSID);
    std::array<std::string, 3> words{fs::read_symlink(process::own_program), std::string(far_job_word),
                                     folder_};
    const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
    const int error = posix_spawn(nullptr, process::own_program, &files, &session, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&session);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start the job");

    input.reader.close();
    std::string packed;
    Message::to_msgpack(request, packed);
    for (std::string_view rest = packed; !rest.empty();) {
        const ssize_t written = write(input.writer.number(), rest.data(), rest.size());
        rest.remove_prefix(written < 0 ? rest.size() : written);
    }
}

bool JobFolder::is_over() const {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    return !exists() || process::try_lock(folder_, process::Hold::shared).is_open();
}

std::vector<Message> JobFolder::events_from(std::size_t& start) const {
    std::ifstream file(folder_ / events_file);
    file.seekg(static_cast<std::streamoff>(start));
    std::vector<Message> events;
    for (std::string line; std::getline(file, line) && !file.eof();) {
        start += line.size() + 1;
        events.push_back({{"kind", "event"},
                          {"is_step", line.starts_with('s')},
                          {"text", line.substr(1)},
                          {"events", start}});
    }
    return events;
}

Message JobFolder::ending() const {
    Message message{{"kind", "ended"}};
    for (const char* name : {output_file, errors_file})
        message[name] = fs::exists(folder_ / name) ? read_file(folder_ / name) : "";
    if (fs::exists(folder_ / result_file))
        message["result"] = Message::from_msgpack(read_file(folder_ / result_file));
    return message;
}

void JobFolder::note_attendance() const {
    utimensat(AT_FDCWD, (folder_ / attendance_file).c_str(), nullptr, 0);
}

void JobFolder::stop() const {
    std::ofstream(folder_ / stop_file).flush();
}

void JobFolder::stop_and_wait() const {
    stop();
    for (const double start = steady_seconds(); !is_over() && steady_seconds() < start + 2 * seconds_to_stop;)
        wait_a_moment();
    remove();
}

void JobFolder::remove() const {
    remove_tree(folder_);
}

int run_as_far_job(const fs::path& folder, const FarWork& work) {
    // What a build leaves running must not hold the locks.
    for (const int number : process::open_descriptors()) {
        if (number > STDERR_FILENO) fcntl(number, F_SETFD, FD_CLOEXEC);
    }
    process::catch_signals();
    std::thread(stop_when_due, folder, patience()).detach();
    const Message request = Message::from_msgpack(std::cin);
    EventWriter events(folder / events_file);
    Message result = work(request, folder, events);
    result["was_stopped"] = process::stop_signal() != 0;
    std::string packed;
    Message::to_msgpack(result, packed);
    write_file(folder / result_file, packed);
    return 0;
}

}  // namespace regress::elsewhere
