#include "process/descendants.hpp"

#include <csignal>
#include <fstream>
#include <string>

#include "process/thread_state.hpp"

namespace regress::process {
namespace {

fs::path folder_of(pid_t id) {
    return fs::path("/proc") / std::to_string(id);
}

}  // namespace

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

std::set<fs::path> Descendants::mapped_files() const {
    std::set<fs::path> files;
    for (const pid_t id : processes) {
        std::ifstream maps(folder_of(id) / "maps");
        for (std::string line; std::getline(maps, line);) {
            if (const std::size_t path = line.find('/'); path != std::string::npos)
                files.emplace(line.substr(path));
        }
    }
    return files;
}

}  // namespace regress::process
