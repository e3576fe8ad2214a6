#include "trace/file_trace.hpp"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstring>
#include <future>
#include <optional>
#include <span>
#include <unordered_map>

#include "util/descriptor.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"

namespace regress::trace {
namespace {

enum class Access : std::uint8_t { opens, executes, places, alters };

// A system call that names a file, and the places of its arguments: -1 where it has no such argument.
struct FileCall {
    int number;
    Access access;
    int folder;
    int path;
    int flags = -1;
};

using enum Access;
// clang-format off
constexpr auto file_calls = std::to_array<FileCall>({
    {SYS_openat, opens, 0, 1, 2}, {SYS_openat2, opens, 0, 1}, {SYS_execve, executes, -1, 0}, {SYS_execveat, executes, 0, 1},
    {SYS_renameat2, alters, 0, 1}, {SYS_renameat2, places, 2, 3}, {SYS_renameat, alters, 0, 1},
    {SYS_renameat, places, 2, 3}, {SYS_linkat, places, 2, 3}, {SYS_symlinkat, alters, 1, 2},
    {SYS_unlinkat, alters, 0, 1}, {SYS_mkdirat, alters, 0, 1},
#ifdef SYS_open
    {SYS_open, opens, -1, 0, 1}, {SYS_creat, places, -1, 0}, {SYS_rename, alters, -1, 0}, {SYS_rename, places, -1, 1},
    {SYS_link, places, -1, 1}, {SYS_symlink, alters, -1, 1}, {SYS_unlink, alters, -1, 0},
    {SYS_mkdir, alters, -1, 0},
#endif
});
// clang-format on

// From now on, those calls wait for an answer on the descriptor, in this thread and all that it starts.
Descriptor intercept_file_calls() {
    std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
    for (const FileCall& call : file_calls) {
        filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<unsigned>(call.number), 0, 1));
        filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF));
    }
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    const sock_fprog program{static_cast<std::uint16_t>(filter.size()), filter.data()};
    // The last flag does nothing here, but kernels that cannot let a call go on refuse it.
    constexpr auto flags =
        SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW | SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    // Linux could answer on the caller's CPU, but that herds a parallel build onto one core.
    return Descriptor(static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program)));
}

// Only system calls, since a forked copy of us makes them too.
template <typename Decide>
void answer_until_readable(int calls, int end, const Decide& error_for) {
    std::array<pollfd, 2> sources{{{calls, POLLIN, 0}, {end, POLLIN, 0}}};
    while (sources[1].revents == 0 && (sources[0].revents & POLLHUP) == 0) {
        seccomp_notif call{};
        if (poll(sources.data(), sources.size(), -1) <= 0 || (sources[0].revents & POLLIN) == 0 ||
            ioctl(calls, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        seccomp_notif_resp answer{.id = call.id, .error = -error_for(call)};
        if (answer.error == 0) answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
        ioctl(calls, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
}

// A build may leave a daemon, as Bazel and Gradle do. Without a listener, it could open no file.
void serve_leftovers(const Descriptor& calls) {
    constexpr int milliseconds_to_exit = 20;
    pollfd users{calls.number(), 0, 0};
    if (poll(&users, 1, milliseconds_to_exit) > 0) return;
    if (const pid_t parent = fork(); parent != 0) {
        if (parent > 0) waitpid(parent, nullptr, 0);
        return;
    }
    if (fork() == 0 && setsid() > 0 && chdir("/") == 0 && dup2(calls.number(), 0) == 0) {
        closefrom(1);
        prctl(PR_SET_NAME, "trace-relay");
        answer_until_readable(0, -1, [](const seccomp_notif&) { return 0; });
    }
    _exit(0);
}

bool gains_privileges(const std::string& program) {
    struct stat status{};
    return stat(program.c_str(), &status) == 0 &&
           (((status.st_mode & S_ISUID) != 0 && status.st_uid != geteuid()) ||
            ((status.st_mode & S_ISGID) != 0 && status.st_gid != getegid()) ||
            (geteuid() != 0 && getxattr(program.c_str(), "security.capability", nullptr, 0) > 0));
}

// What these start are no children of theirs, so no trace follows.
bool hands_work_over(const std::string& program) {
    constexpr std::array<std::string_view, 11> clients{
        "ssh", "dbclient", "docker", "podman", "podman-remote", "nerdctl",
        "ctr", "kubectl",  "oc",     "lxc",    "incus"};
    return contains(clients, std::string_view(program).substr(program.rfind('/') + 1)) &&
           access(program.c_str(), X_OK) == 0;
}

class CallLog {
public:
    explicit CallLog(const Tracing& tracing) : tracing_(&tracing) {
        timespec now{};
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        start_ = now.tv_sec * 1'000'000'000 + now.tv_nsec;
    }

    // Gives the error that the call is to fail with, or 0.
    int note(const seccomp_notif& call, pid_t own_thread) {
        // Calls are numbered in order, and one that a signal interrupts is withdrawn.
        seen_.lost_a_call |= std::exchange(last_id_, call.id).value_or(call.id - 1) != call.id - 1;
        for (const FileCall& kind : file_calls) {
            if (kind.number != call.data.nr || static_cast<pid_t>(call.pid) == own_thread ||
                (kind.access == Access::alters && tracing_->guard == Guard::nothing))
                continue;
            const std::uint64_t flags = kind.flags < 0 ? O_RDONLY : std::span(call.data.args)[kind.flags];
            const std::string file = name_in(call, kind);
            if ((kind.access >= Access::places || (flags & O_ACCMODE) != O_RDONLY) && is_guarded(file)) {
                if (seen_.denied.empty()) seen_.denied = file;
                return EROFS;
            }
            if (kind.access != Access::alters) add(file, kind.access, flags);
            if (kind.access == Access::executes) note_handing_over(file, call, kind);
        }
        return 0;
    }

    FileTrace trace() {
        for (const auto& [file, use] : uses_by_file()) {
            if (use.read > 0 && use.made + use.appended == 0) seen_.read.emplace(file);
            if (use.executed > 0) seen_.executed.emplace(file);
            if (use.written > 0) seen_.written.emplace(file);
            if (use.made > 0) seen_.made.emplace(file);
            if (use.made > 0 && use.read > 0)
                (use.read > use.made ? seen_.reread : seen_.replaced).emplace(file);
        }
        return std::move(seen_);
    }

private:
    // The number of the last call of each kind, or 0.
    struct Use {
        std::size_t read = 0;
        std::size_t executed = 0;
        std::size_t written = 0;
        std::size_t made = 0;
        std::size_t appended = 0;
    };

    // One file may have been reached by several names.
    [[nodiscard]] std::unordered_map<std::string, Use> uses_by_file() const {
        std::unordered_map<std::string, Use> by_file;
        for (const auto& [name, use] : uses_) {
            // These would lead to our own files, and not to the command's.
            if (!name.starts_with('/') || name.starts_with("/proc/") ||
                (name.starts_with("/dev/") && !name.starts_with("/dev/shm/")))
                continue;
            // A loader or a compiler looks in many places in vain.
            if (use.written == 0 && access(name.c_str(), F_OK) != 0) continue;
            std::error_code unknown;
            Use& all = by_file[fs::weakly_canonical(name, unknown)];
            for (const auto member : {&Use::read, &Use::executed, &Use::written, &Use::made, &Use::appended})
                all.*member = std::max(all.*member, use.*member);
        }
        by_file.erase("");
        return by_file;
    }

    void add(const std::string& file, Access access, std::uint64_t flags) {
        // A file without a name, as from tmpfile(). The call names only its folder.
        if ((flags & O_TMPFILE) == O_TMPFILE) return;
        Use& use = uses_[file];
        ++calls_;
        if ((flags & O_APPEND) != 0) {
            use.appended = calls_;
        } else if (access == Access::places || (flags & (O_TRUNC | O_EXCL)) != 0 ||
                   (flags & O_ACCMODE) == O_WRONLY) {
            use.written = use.made = calls_;
        } else {
            use.read = calls_;
            if ((flags & O_ACCMODE) == O_RDWR) use.written = calls_;
        }
        if (access == Access::executes && std::exchange(use.executed, calls_) == 0)
            seen_.lost_privileges |= gains_privileges(file);
    }

    // What lies beyond the process's memory comes as zeros.
    std::string bytes_at(std::uint64_t address, std::size_t size, const seccomp_notif& call) {
        std::string bytes(size, 0);
        const iovec ours{bytes.data(), size};
        const iovec theirs{std::bit_cast<void*>(address), size};
        if (process_vm_readv(static_cast<pid_t>(call.pid), &ours, 1, &theirs, 1, 0) >= 0 ||
            (errno != EPERM && errno != ENOSYS))
            return bytes;
        // A container's profile may forbid only that call.
        const Descriptor memory(
            open(("/proc/" + std::to_string(call.pid) + "/mem").c_str(), O_RDONLY | O_CLOEXEC));
        seen_.is_complete &= pread(memory.number(), bytes.data(), size, static_cast<off_t>(address)) >= 0;
        return bytes;
    }

    std::string text_at(std::uint64_t address, std::size_t most_bytes, const seccomp_notif& call) {
        // Most are short, and a longer read would touch a second page.
        std::string text;
        for (std::size_t size = 256; size <= most_bytes && text.find('\0') == std::string::npos; size *= 4)
            text = bytes_at(address, size, call);
        text.resize(std::min(text.find('\0'), text.size()));
        return text;
    }

    void note_handing_over(const std::string& program, const seccomp_notif& call, const FileCall& kind) {
        constexpr std::size_t most_words = 4096;
        constexpr std::size_t longest_word = 1U << 18U;
        if (!hands_work_over(program)) return;
        std::error_code unknown;
        std::vector<std::string> words{fs::weakly_canonical(fs::path(program).parent_path(), unknown) /
                                       fs::path(program).filename()};
        const std::uint64_t list = std::span(call.data.args)[kind.path + 1];
        for (std::uint64_t word = 0; words.size() < most_words;
             words.push_back(text_at(word, longest_word, call))) {
            std::memcpy(&word, bytes_at(list + words.size() * sizeof word, sizeof word, call).data(),
                        sizeof word);
            if (word == 0) break;
        }
        seen_.handed_over.insert(std::move(words));
    }

    std::string name_in(const seccomp_notif& call, const FileCall& kind) {
        const std::string process = "/proc/" + std::to_string(call.pid);
        std::string name = text_at(std::span(call.data.args)[kind.path], PATH_MAX, call);
        if (name.starts_with('/')) return name;
        const int folder =
            kind.folder < 0 ? AT_FDCWD : static_cast<int>(std::span(call.data.args)[kind.folder]);
        std::error_code gone;
        return fs::read_symlink(process + (folder == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(folder)),
                                gone) /
               name;
    }

    [[nodiscard]] bool is_guarded(const std::string& name) const {
        if (tracing_->guard == Guard::nothing || name.find("/__pycache__") != std::string::npos ||
            (name.find("/lib") == std::string::npos && name.find("/bin/") == std::string::npos))
            return false;
        std::error_code unknown;
        const fs::path path = name;

        const fs::path file = fs::weakly_canonical(path.parent_path(), unknown) / path.filename();
        if (std::ranges::any_of(tracing_->except, [&](const fs::path& own) { return lies_in(file, own); }))
            return false;
        const fs::path environment = environment_holding(file / "");
        const bool installs = !environment.native().ends_with("-packages") ||
                              lies_in(environment, file.parent_path()) ||
                              file.parent_path().extension() == ".dist-info";
        return !environment.empty() && (installs || tracing_->guard == Guard::everything) &&
               fs::exists(environment, unknown) && change_time(environment.parent_path()) < start_;
    }

    const Tracing* tracing_;
    std::int64_t start_ = 0;
    std::unordered_map<std::string, Use> uses_;
    std::size_t calls_ = 0;
    std::optional<std::uint64_t> last_id_;
    FileTrace seen_{.is_everywhere = true};
};

}  // namespace

// A filter cannot be taken off again, so the work is done on a thread that ends with it.
FileTrace trace_files(const std::function<void()>& work, const Tracing& tracing) {
    if (tracing.only_watches) return watch_folders(work, tracing);
    CallLog log(tracing);
    Pipe end = open_pipe();
    std::promise<std::pair<Descriptor, pid_t>> started;
    auto listening = started.get_future();
    std::future<void> done = std::async(std::launch::async, [&] {
        const Descriptor closed_at_last = std::move(end.writer);
        Descriptor calls = intercept_file_calls();
        // Should we be killed, a child that held it too would wait for our answer for ever.
        withheld_descriptor = calls.number();
        started.set_value({std::move(calls), gettid()});
        if (withheld_descriptor >= 0) work();
    });
    const auto [calls, own_thread] = listening.get();
    if (!calls.is_open()) return watch_folders(work, tracing);
    answer_until_readable(calls.number(), end.reader.number(),
                          [&, own = own_thread](const seccomp_notif& call) { return log.note(call, own); });
    done.wait();
    serve_leftovers(calls);
    done.get();
    return log.trace();
}

fs::path environment_holding(const fs::path& file) {
    std::error_code none;
    for (fs::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
        const fs::path name = folder.filename();
        if (name == "site-packages" || name == "dist-packages" ||
            ((name == "bin" || name == "lib" || name == "include") &&
             (fs::exists(folder / "../pyvenv.cfg", none) || fs::exists(folder / "../conda-meta", none))))
            return folder;
    }
    return {};
}

}  // namespace regress::trace
