#pragma once

#include <map>
#include <set>
#include <thread>
#include <vector>

#include "process/descriptor.hpp"
#include "util/fs.hpp"

namespace regress::process {

// Sees which files in some folders get opened, by whichever process. Git's own folders are left out.
class OpenWatch {
public:
    OpenWatch(const std::vector<fs::path>& folders, const std::vector<fs::path>& except);
    OpenWatch(const OpenWatch&) = delete;
    OpenWatch& operator=(const OpenWatch&) = delete;
    ~OpenWatch() { stop(); }

    struct Seen {
        std::set<fs::path> read;  // opened, and not written to
        bool is_complete = true;  // false if there was too much to watch
    };

    const Seen& stop();

private:
    void watch_below(const fs::path& top, const std::vector<fs::path>& except);
    void watch(const fs::path& folder);
    void listen();
    void take_events();

    Descriptor events_;
    Pipe alarm_;
    std::map<int, fs::path> folders_;
    std::set<fs::path> written_;
    Seen seen_;
    std::thread listener_;  // the kernel's queue is too short for a whole run
};

}  // namespace regress::process
