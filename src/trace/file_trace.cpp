#include "trace/file_trace.hpp"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstring>
#include <future>
#include <map>
#include <optional>
#include <span>
#include <thread>

#include "util/descriptor.hpp"
#include "util/ranges.hpp"

namespace regress::trace {
namespace {

// Sees which files in some folders get opened, by whichever process. Git's own folders are left out.
class OpenWatch {
public:
    explicit OpenWatch(const WatchedFolders& watched) {
        for (const fs::path& folder : watched.folders) {
            if (!folder.empty()) watch_below(folder, watched.except);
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

// A system call that names a file, and the places of its arguments. -1 where it has no such argument.
struct FileCall {
    unsigned number;
    int folder;
    int path;
    int flags;
    bool executes = false;
};

constexpr auto file_calls = std::to_array<FileCall>({
#ifdef SYS_open
    {SYS_open, -1, 0, 1},
#endif
    {SYS_openat, 0, 1, 2},
    {SYS_openat2, 0, 1, -1},
    {SYS_execve, -1, 0, -1, true},
    {SYS_execveat, 0, 1, -1, true},
});

// From now on, those calls wait for an answer on the descriptor, in this thread and all that it starts.
Descriptor intercept_file_calls() {
    std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
    for (const FileCall& call : file_calls) {
        filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call.number, 0, 1));
        filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF));
    }
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    const sock_fprog program{static_cast<std::uint16_t>(filter.size()), filter.data()};
    // The last flag does nothing here, but kernels that cannot let a call go on refuse it.
    constexpr auto flags =
        SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW | SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return Descriptor(static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program)));
}

class CallListener {
public:
    CallListener(Descriptor calls, pid_t own_thread) : calls_(std::move(calls)), own_thread_(own_thread) {}

    void answer_until_readable(const Descriptor& end) {
        std::array<pollfd, 2> sources{{{calls_.number(), POLLIN, 0}, {end.number(), POLLIN, 0}}};
        while (sources[1].revents == 0) {
            if (poll(sources.data(), sources.size(), -1) > 0 && (sources[0].revents & POLLIN) != 0) answer();
        }
    }

    [[nodiscard]] FileTrace trace() const {
        FileTrace found{resolved(opened_), resolved(executed_), is_complete_};
        for (const fs::path& file : resolved(written_)) found.read.erase(file);
        for (const fs::path& file : changed_) {
            std::error_code unknown;
            if (!file.native().starts_with("/dev/") && !file.native().starts_with("/proc/") &&
                !fs::is_directory(file, unknown))
                found.written.insert(fs::weakly_canonical(file, unknown));
        }
        found.written.erase(fs::path());
        return found;
    }

private:
    void answer() {
        seccomp_notif call{};
        if (ioctl(calls_.number(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
        if (static_cast<pid_t>(call.pid) != own_thread_) note(call);
        seccomp_notif_resp go_on{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        ioctl(calls_.number(), SECCOMP_IOCTL_NOTIF_SEND, &go_on);
    }

    void note(const seccomp_notif& call) {
        const FileCall& kind =
            *std::ranges::find(file_calls, static_cast<unsigned>(call.data.nr), &FileCall::number);
        const auto argument = [&](int place) { return std::span(call.data.args)[place]; };
        std::array<char, PATH_MAX + 1> name{};
        const iovec ours{name.data(), PATH_MAX};
        const iovec theirs{std::bit_cast<void*>(argument(kind.path)), PATH_MAX};
        if (process_vm_readv(static_cast<pid_t>(call.pid), &ours, 1, &theirs, 1, 0) < 0 && errno == EPERM)
            is_complete_ = false;

        fs::path file = name.data();
        if (file.is_relative()) {
            const int folder = kind.folder < 0 ? AT_FDCWD : static_cast<int>(argument(kind.folder));
            const std::string link = folder == AT_FDCWD ? "cwd" : "fd/" + std::to_string(folder);
            std::error_code gone;
            file = fs::read_symlink(fs::path("/proc") / std::to_string(call.pid) / link, gone) / file;
        }
        const bool writes = kind.flags >= 0 && ((argument(kind.flags) & O_ACCMODE) == O_WRONLY ||
                                                (argument(kind.flags) & O_TRUNC) != 0);
        (writes ? written_ : opened_).insert(file);
        if (kind.flags >= 0 && (argument(kind.flags) & O_ACCMODE) != O_RDONLY &&
            (argument(kind.flags) & O_APPEND) == 0)
            changed_.insert(file);
        if (kind.executes) executed_.insert(file);
    }

    // Without those that do not exist, such as the places where a loader looked in vain.
    static std::set<fs::path> resolved(const std::set<fs::path>& names) {
        std::set<fs::path> files;
        for (const fs::path& name : names) {
            // These would lead to our own files, and not to the command's.
            if (name.is_relative() || name.native().starts_with("/proc/") ||
                name.native().starts_with("/dev/std") || name.native().starts_with("/dev/fd/"))
                continue;
            std::error_code absent;
            if (fs::path file = fs::canonical(name, absent); !absent) files.insert(std::move(file));
        }
        return files;
    }

    Descriptor calls_;
    pid_t own_thread_;
    std::set<fs::path> opened_;
    std::set<fs::path> executed_;
    std::set<fs::path> written_;
    std::set<fs::path> changed_;
    bool is_complete_ = true;
};

}  // namespace

// A filter cannot be taken off again, so the work is done on a thread that ends with it.
FileTrace trace_files(const std::function<void()>& work, const WatchedFolders& fallback) {
    Pipe end = open_pipe();
    std::promise<std::optional<CallListener>> started;
    std::future<std::optional<CallListener>> listening = started.get_future();
    std::future<void> done = std::async(std::launch::async, [&] {
        const Descriptor closed_at_last = std::move(end.writer);
        Descriptor calls = intercept_file_calls();
        if (!calls.is_open()) {
            started.set_value(std::nullopt);
            return;
        }
        // Should we be killed, a child that held it too would wait for our answer for ever.
        withheld_descriptor = calls.number();
        started.set_value(CallListener(std::move(calls), gettid()));
        work();
    });
    std::optional<CallListener> listener = listening.get();
    if (listener) listener->answer_until_readable(end.reader);
    done.get();
    return listener ? listener->trace() : watch_folders(work, fallback);
}

FileTrace watch_folders(const std::function<void()>& work, const WatchedFolders& watched) {
    OpenWatch watch(watched);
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
