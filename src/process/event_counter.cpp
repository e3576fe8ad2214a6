#include "process/event_counter.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmath>

namespace regress::process {
namespace {

Descriptor open_counter(EventCounter::Event event) {
    using enum EventCounter::Event;
    perf_event_attr request{};
    request.size = sizeof request;
    request.type = event == page_faults ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE;
    request.config = event == cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
    if (event == page_faults) request.config = PERF_COUNT_SW_PAGE_FAULTS;
    request.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    // We never exec, so ours stays off, and only gathers what the children's copies count.
    request.disabled = 1;
    request.inherit = 1;
    request.enable_on_exec = 1;
    request.exclude_kernel = 1;
    request.exclude_hv = 1;
    return Descriptor(
        static_cast<int>(syscall(SYS_perf_event_open, &request, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace

EventCounter::EventCounter(Event event) : counter_(open_counter(event)) {}

std::optional<double> EventCounter::total() const {
    struct {
        std::uint64_t count;
        std::uint64_t time_enabled;
        std::uint64_t time_running;
    } seen{};
    if (read(counter_.number(), &seen, sizeof seen) != sizeof seen || seen.time_running == 0)
        return std::nullopt;
    // With too few counters for everyone, the kernel lets them take turns.
    const double share = static_cast<double>(seen.time_running) / static_cast<double>(seen.time_enabled);
    return std::round(static_cast<double>(seen.count) / share);
}

bool has_hardware_counters() {
    static const bool has = EventCounter(EventCounter::Event::instructions).is_open();
    return has;
}

}  // namespace regress::process
