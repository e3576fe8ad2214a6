#include "profile/memory_tracker.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <set>
#include <span>

#include "process/proc_files.hpp"
#include "util/descriptor.hpp"
#include "util/ranges.hpp"

namespace regress::profile {
namespace {

using Address = std::uint64_t;
using Frames = std::vector<std::uint32_t>;

Address page_bytes() {
    return sysconf(_SC_PAGESIZE);
}

Address end_of_page(Address address) {
    return (address + page_bytes() - 1) / page_bytes() * page_bytes();
}

// As PTRACE_GET_SYSCALL_INFO fills it in, from Linux 5.3 on.
struct CallInfo {
    enum Stop : std::uint8_t { none, entry, exit };

    Stop stop = none;
    std::array<std::uint8_t, 23> place{};
    std::int64_t number_or_result = 0;
    std::array<std::uint64_t, 7> arguments{};
};

// Stretches of addresses that do not overlap, each with the stack that asked for it.
class Regions {
public:
    void assign(Address start, Address end, const Frames* owner) {
        end = end_of_page(end);
        if (start >= end) return;
        split_at(start);
        split_at(end);
        by_start_.erase(by_start_.lower_bound(start), by_start_.lower_bound(end));
        if (owner != nullptr) by_start_[start] = {end, owner};
    }

    // Each entry of pagemap has its top bit set if the page is in memory.
    [[nodiscard]] std::map<const Frames*, double> resident_in(pid_t thread) const {
        constexpr Address most_bytes = 1ULL
                                       << 40U;  // beyond that it is a sanitizer's or a collector's reserve
        const Descriptor file(open(fmt::format("/proc/{}/pagemap", thread).c_str(), O_RDONLY | O_CLOEXEC));
        std::map<const Frames*, double> bytes;
        std::vector<std::uint64_t> entries(1U << 14U);
        for (const auto& [start, region] : by_start_) {
            const Address end = region.end - start < most_bytes ? region.end / page_bytes() : 0;
            for (Address page = start / page_bytes(); page < end; page += entries.size()) {
                const ssize_t got =
                    pread(file.number(), entries.data(), 8 * std::min<Address>(entries.size(), end - page),
                          static_cast<off_t>(8 * page));
                const auto present =
                    std::ranges::count_if(std::span(entries).first(std::max<ssize_t>(got, 0) / 8),
                                          [](std::uint64_t entry) { return entry >> 63U != 0; });
                bytes[region.owner] += static_cast<double>(present * page_bytes());
            }
        }
        return bytes;
    }

private:
    struct Region {
        Address end = 0;
        const Frames* owner = nullptr;
    };

    void split_at(Address address) {
        const auto next = by_start_.lower_bound(address);
        if (next == by_start_.begin() || std::prev(next)->second.end <= address) return;
        by_start_[address] = std::prev(next)->second;
        std::prev(by_start_.find(address))->second.end = address;
    }

    std::map<Address, Region> by_start_;
};

class MemoryTracker : public Observer {
public:
    explicit MemoryTracker(bool is_server) : is_server_(is_server) {}

    [[nodiscard]] bool follows_calls() const override { return true; }

    void on_stop(pid_t id, int status) override {
        const auto [entry, is_new] = threads_.try_emplace(id);
        Thread& thread = entry->second;
        if (is_new) thread.process = process::process_of(id);
        const int event = status >> 16;
        // A child has its parent's memory. Either of them may stop first.
        if (is_new && thread.process == id) processes_.try_emplace(id, processes_[process::parent_of(id)]);
        if (unsigned long child = 0; (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK) &&
                                     ptrace(PTRACE_GETEVENTMSG, id, nullptr, &child) == 0)
            processes_.try_emplace(static_cast<pid_t>(child), processes_[thread.process]);
        // A signal may be its end.
        if (event == 0 && WSTOPSIG(status) != (SIGTRAP | 0x80)) look_for_a_peak(id, thread.process);
        constexpr auto get_call_info = static_cast<__ptrace_request>(0x420e);
        CallInfo info;
        if (ptrace(get_call_info, id, sizeof info, &info) <= 0) return;
        if (info.stop == CallInfo::entry) {
            constexpr std::array may_free{SYS_munmap, SYS_mremap, SYS_brk,       SYS_madvise,
                                          SYS_mmap,   SYS_execve, SYS_exit_group};
            thread.call = info;
            if (contains(may_free, info.number_or_result)) look_for_a_peak(id, thread.process);
        } else if (info.stop == CallInfo::exit && info.number_or_result >= 0) {
            apply(std::exchange(thread.call, {}), info.number_or_result, id, thread.process);
        }
    }

    void on_termination() override {
        has_ended_ = true;
        for (const auto& [id, thread] : threads_) look_for_a_peak(id, thread.process);
    }

    void on_exec(pid_t process, pid_t former_thread) override {
        on_exit(former_thread);
        on_exit(process);
        processes_[process] = {};
        peaks_.erase(process);
    }

    void on_exit(pid_t id) override {
        threads_.erase(id);
        processes_.erase(id);
        unwinders_.forget(id);
        if (!has_ended_) peaks_.erase(id);
    }

    Recording recording(pid_t /*top*/) override {
        Peak sum;
        for (const auto& [process, peak] : peaks_) {
            sum.bytes += peak.bytes;
            for (const auto& [frames, bytes] : peak.by_stack) sum.by_stack[frames] += bytes;
        }
        const Peak& peak = sum.bytes > largest_.bytes ? sum : largest_;
        double rest = peak.bytes;
        recording_.samples.clear();
        for (const auto& [frames, bytes] : peak.by_stack) {
            recording_.samples.push_back({*frames, bytes});
            rest -= bytes;
        }
        recording_.samples.push_back(
            {recording_.places_of({{.function = "[code, static data and stacks]"}}), rest});
        return recording_;
    }

private:
    struct Thread {
        pid_t process = 0;
        CallInfo call;
    };

    struct Process {
        Regions regions;
        Address end_of_heap = 0;
    };

    struct Peak {
        double bytes = 0;
        std::map<const Frames*, double> by_stack;
    };

    void apply(const CallInfo& call, Address result, pid_t thread, pid_t id) {
        if (call.stop != CallInfo::entry) return;
        Process& process = processes_[id];
        const auto& [start, length, third, fourth, fifth, sixth, unused] = call.arguments;
        const auto give = [&](Address from, Address to) {
            process.regions.assign(
                from, to, &*stacks_.insert(recording_.places_of(unwinders_.stack_of(id, thread))).first);
        };
        const auto release = [&](Address from, Address to) { process.regions.assign(from, to, nullptr); };
        switch (call.number_or_result) {
            case SYS_mmap:
                third != PROT_NONE ? give(result, result + length) : release(result, result + length);
                break;
            case SYS_munmap: release(start, start + length); break;
            case SYS_mremap:
                release(start, start + length);
                give(result, result + third);
                break;
            case SYS_mprotect:  // so grow the heaps of threads, and of most collectors
                if (third == (PROT_READ | PROT_WRITE)) give(start, start + length);
                break;
            case SYS_brk:
                if (const Address end = std::exchange(process.end_of_heap, result); end != 0)
                    result > end ? give(end_of_page(end), result) : release(end_of_page(result), end);
                break;
            default: break;
        }
    }

    // Resident memory falls only in a few calls, so its peak comes just before one of them.
    void look_for_a_peak(pid_t thread, pid_t process) {
        constexpr double clearly = 1.01;
        double pages = 0;
        std::ifstream(fmt::format("/proc/{}/statm", thread)) >> pages >> pages;
        const double bytes = pages * static_cast<double>(page_bytes());
        Peak& peak = is_server_ ? peaks_[process] : largest_;
        if (bytes <= clearly * peak.bytes) return;
        peak = {bytes, processes_[process].regions.resident_in(thread)};
        if (bytes > largest_.bytes) largest_ = peak;
    }

    bool is_server_;
    bool has_ended_ = false;
    std::map<pid_t, Thread> threads_;
    std::map<pid_t, Process> processes_;
    Unwinders unwinders_;
    Recording recording_;
    std::set<Frames> stacks_;
    Peak largest_;
    std::map<pid_t, Peak> peaks_;  // of a server's processes, as long as they live or if they live to its end
};

}  // namespace

std::unique_ptr<Observer> memory_tracker(bool is_server) {
    return std::make_unique<MemoryTracker>(is_server);
}

}  // namespace regress::profile
