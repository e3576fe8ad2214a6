#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "util/fs.hpp"

namespace regress::trace {

// Links are resolved in all of its paths.
struct FileTrace {
    std::set<fs::path> read;       // files and folders that were opened or run, and not replaced
    std::set<fs::path> executed;   // those of them that were run as programs
    std::set<fs::path> written;    // opened to be changed, not merely added to; they may be gone again
    std::set<fs::path> made;       // those of them that were written anew, or moved into place
    std::set<fs::path> reread;     // those of them that were then read
    std::set<fs::path> replaced;   // those of them that were read only before
    bool is_everywhere = false;    // and not only in the watched folders
    bool is_complete = true;       // false if some may have been missed even there
    bool lost_privileges = false;  // a traced program cannot gain any
    bool lost_a_call = false;      // a signal interrupted its wait for us, so it may have failed with EINTR
    std::set<std::vector<std::string>> handed_over;  // the words of each client that has others do its work
    fs::path denied;                                 // the first write to a guarded environment
};

// What cannot be written to, of the Python and conda environments that were there before. A package may keep
// a cache in its own folder.
enum class Guard : std::uint8_t { nothing, what_is_installed, everything };

struct Tracing {
    std::vector<fs::path> folders;  // to watch, where system calls cannot be followed
    std::vector<fs::path> except;   // neither watched nor guarded
    bool only_watches = false;
    Guard guard = Guard::nothing;
};

// What the processes that `work` starts open, anywhere. Each call waits for us, so if some outlive `work`, a
// process stays to let theirs through. This takes seccomp's user notifications, from Linux 5.8. Without them
// it is `watch_folders`.
FileTrace trace_files(const std::function<void()>& work, const Tracing& tracing);

// What any process opens in the folders meanwhile, through inotify.
FileTrace watch_folders(const std::function<void()>& work, const Tracing& tracing);

// The folder of installed packages that holds the file, in a virtual environment, a conda environment or any
// other Python. Empty if there is none.
fs::path environment_holding(const fs::path& file);

}  // namespace regress::trace
