#include <poll.h>
#include <sys/inotify.h>

#include <cstring>
#include <map>
#include <thread>

#include "trace/file_trace.hpp"
#include "util/descriptor.hpp"
#include "util/ranges.hpp"

namespace regress::trace {
namespace {

// Sees which files in some folders get opened, by whichever process. Git's own folders are left out.
class OpenWatch {
public:
    explicit OpenWatch(const Tracing& tracing) {
        for (const fs::path& folder : tracing.folders) {
            if (!folder.empty()) watch_below(folder, tracing.except);
        }
    }

    void listen_until_readable(const Descriptor& end) {
        std::array<pollfd, 2> waiting{{{events_.number(), POLLIN, 0}, {end.number(), POLLIN, 0}}};
        while (waiting[1].revents == 0) {
            poll(waiting.data(), waiting.size(), -1);
            take_events();
        }
        for (const fs::path& file : written_) seen_.read.erase(file);
    }

    [[nodiscard]] const FileTrace& trace() const { return seen_; }

private:
    void watch_below(const fs::path& top, const std::vector<fs::path>& except) {
        watch(top);
        std::error_code error;
        fs::recursive_directory_iterator entry(top, fs::directory_options::skip_permission_denied, error);
        for (; entry != fs::recursive_directory_iterator() && seen_.is_complete; entry.increment(error)) {
            if (entry->is_symlink(error) || !entry->is_directory(error)) continue;
            const fs::path& folder = entry->path();
            if (folder.filename() == ".git" || contains(except, folder)) {
                entry.disable_recursion_pending();
            } else {
                watch(folder);
            }
        }
    }

    void watch(const fs::path& folder) {
        constexpr std::size_t most_folders = 100'000;
        const int number = inotify_add_watch(events_.number(), folder.c_str(),
                                             IN_OPEN | IN_MODIFY | IN_CREATE | IN_MOVED_TO);
        if (number >= 0) folders_[number] = folder;
        if ((number < 0 && errno != EACCES && errno != ENOENT) || folders_.size() > most_folders)
            seen_.is_complete = false;
    }

    void take_events() {
        std::vector<char> buffer(1U << 16U);
        for (ssize_t size = 0; (size = read(events_.number(), buffer.data(), buffer.size())) > 0;) {
            inotify_event event{};
            for (std::size_t at = 0; at < static_cast<std::size_t>(size); at += sizeof event + event.len) {
                std::memcpy(&event, &buffer[at], sizeof event);
                if ((event.mask & IN_Q_OVERFLOW) != 0) seen_.is_complete = false;
                if (event.len == 0 || (event.mask & IN_ISDIR) != 0) continue;
                ((event.mask & IN_OPEN) != 0 ? seen_.read : written_)
                    .insert(folders_[event.wd] / &buffer[at + sizeof event]);
            }
        }
    }

    Descriptor events_{inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    std::map<int, fs::path> folders_;
    std::set<fs::path> written_;
    FileTrace seen_;
};

}  // namespace

FileTrace watch_folders(const std::function<void()>& work, const Tracing& tracing) {
    OpenWatch watch(tracing);
    Pipe end = open_pipe();
    {
        // The kernel's queue is too short for a whole run.
        const std::jthread listener([&] { watch.listen_until_readable(end.reader); });
        const Descriptor closed_at_last = std::move(end.writer);
        work();
    }
    return watch.trace();
}

}  // namespace regress::trace
