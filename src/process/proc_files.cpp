#include "process/proc_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>

#include "util/descriptor.hpp"
#include "util/strings.hpp"

namespace regress::process {
namespace {

// The start of the file, or nothing if the thread is gone.
std::string proc_text(pid_t thread, const char* name) {
    const Descriptor file(
        open(fmt::format("/proc/{0}/task/{0}/{1}", thread, name).c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 256> text{};
    return {text.data(),
            static_cast<std::size_t>(std::max<ssize_t>(read(file.number(), text.data(), text.size()), 0))};
}

fs::path folder_of(pid_t id) {
    return fs::path("/proc") / std::to_string(id);
}

pid_t id_in_status(pid_t thread, std::string_view label, pid_t otherwise) {
    const std::string text = proc_text(thread, "status");
    const std::size_t at = text.find(label);
    return at == std::string::npos ? otherwise : std::stoi(text.substr(at + label.size()));
}

}  // namespace

SchedulerTimes scheduler_times_of(pid_t thread) {
    std::string text = proc_text(thread, "schedstat");
    char* rest = text.data();
    const auto next = [&] { return std::strtoull(rest, &rest, 10); };
    return {static_cast<double>(next()) / 1e9, static_cast<double>(next()) / 1e9, next()};
}

bool is_runnable(pid_t thread) {
    const std::string text = proc_text(thread, "stat");
    // The state follows the name, which may itself hold parentheses.
    const std::size_t end_of_name = text.rfind(')');
    return end_of_name != std::string::npos && text.substr(end_of_name).starts_with(") R");
}

pid_t process_of(pid_t thread) {
    return id_in_status(thread, "\nTgid:", thread);
}

pid_t parent_of(pid_t thread) {
    return id_in_status(thread, "\nPPid:", 0);
}

bool holds_pipe(pid_t process, const fs::path& pipe, fs::perms right) {
    std::error_code gone;
    for (fs::directory_iterator file(folder_of(process) / "fd", gone), end; !gone && file != end;
         file.increment(gone)) {
        if (fs::read_symlink(file->path(), gone) == pipe &&
            (fs::symlink_status(file->path(), gone).permissions() & right) == right)
            return true;
    }
    return false;
}

std::string name_of_thread(pid_t thread) {
    const std::string text = proc_text(thread, "comm");
    return text.substr(0, text.rfind('\n'));
}

Descendants::Descendants(pid_t top) : processes{top} {
    for (std::size_t next = 0; next < processes.size(); ++next) {
        // Processes come and go, so an error only ends the listing.
        std::error_code gone;
        for (fs::directory_iterator thread(folder_of(processes[next]) / "task", gone), end;
             !gone && thread != end; thread.increment(gone)) {
            ++threads;
            runnable_threads += is_runnable(std::stoi(thread->path().filename())) ? 1 : 0;
            std::ifstream children(thread->path() / "children");
            for (pid_t child = 0; children >> child;) processes.push_back(child);
        }
    }
}

void Descendants::signal(int number) const {
    for (const pid_t id : processes) kill(id, number);
}

double Descendants::cpu_seconds() const {
    double seconds = 0;
    for (const pid_t id : processes) {
        clockid_t clock{};
        timespec own{};
        if (clock_getcpuclockid(id, &clock) == 0) clock_gettime(clock, &own);
        seconds += static_cast<double>(own.tv_sec) + static_cast<double>(own.tv_nsec) / 1e9;
        constexpr std::size_t user_time_of_children = 14;  // among the fields after the name
        const std::string text = proc_text(id, "stat");
        const std::vector<std::string> fields = split(text.substr(text.rfind(')') + 1), ' ');
        if (fields.size() > user_time_of_children + 1)
            seconds +=
                (std::stod(fields[user_time_of_children]) + std::stod(fields[user_time_of_children + 1])) /
                static_cast<double>(sysconf(_SC_CLK_TCK));
    }
    return seconds;
}

double Descendants::peak_memory() const {
    constexpr std::string_view label = "VmHWM:";
    double bytes = 0;
    for (const pid_t id : processes) {
        std::ifstream status(folder_of(id) / "status");
        for (std::string line; std::getline(status, line);) {
            if (line.starts_with(label)) bytes += 1024 * std::stod(line.substr(label.size()));
        }
    }
    return bytes;
}

}  // namespace regress::process
