#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <thread>
#include <vector>

#include "process/descriptor.hpp"

namespace regress {

// Sees which files in some folders get opened, by whichever process. Git's own folders are left out.
class OpenWatch {
public:
    OpenWatch(const std::vector<std::filesystem::path>& folders,
              const std::vector<std::filesystem::path>& except);
    OpenWatch(const OpenWatch&) = delete;
    OpenWatch& operator=(const OpenWatch&) = delete;
    ~OpenWatch() { stop(); }

    struct Seen {
        std::set<std::filesystem::path> read;  // opened, and not written to
        bool is_complete = true;               // false if there was too much to watch
    };

    const Seen& stop();

private:
    void watch_below(const std::filesystem::path& top, const std::vector<std::filesystem::path>& except);
    void watch(const std::filesystem::path& folder);
    void listen();
    void take_events();

    Descriptor events_;
    Pipe alarm_;
    std::map<int, std::filesystem::path> folders_;
    std::set<std::filesystem::path> written_;
    Seen seen_;
    std::thread listener_;  // the kernel's queue is too short for a whole run
};

}  // namespace regress
