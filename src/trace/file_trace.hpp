#pragma once

#include <functional>
#include <set>
#include <vector>

#include "util/fs.hpp"

namespace regress::trace {

struct FileTrace {
    // Files and folders that were opened or run, and not written to. Links are resolved.
    std::set<fs::path> read;
    std::set<fs::path> executed;  // those of them that were run as programs
    bool is_complete = true;      // false if some may have been missed even in the watched folders
    std::set<fs::path> written;   // opened to be changed, not merely added to; they may be gone again
};

// Where the kernel does not let us follow the command's system calls, only these folders are watched.
struct WatchedFolders {
    std::vector<fs::path> folders;
    std::vector<fs::path> except;
};

// What the processes that `work` starts open, anywhere. None of them may outlive `work`, since each open
// waits for us. This takes seccomp's user notifications, from Linux 5.7. Without them it is `watch_folders`.
FileTrace trace_files(const std::function<void()>& work, const WatchedFolders& fallback);

// What any process opens in these folders meanwhile, through inotify.
FileTrace watch_folders(const std::function<void()>& work, const WatchedFolders& watched);

}  // namespace regress::trace
