#include "process/event_counter.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace regress::process {
namespace {

// A hybrid Intel CPU has a counting unit for each kind of core. The default, 0, is that of the performance
// cores.
std::vector<std::uint64_t> counting_units() {
    std::vector<std::uint64_t> types;
    for (const std::string kind : {"core", "atom", "lowpower"}) {
        std::ifstream file("/sys/bus/event_source/devices/cpu_" + kind + "/type");
        if (std::uint64_t type = 0; file >> type) types.push_back(type);
    }
    if (types.empty()) types.push_back(0);
    return types;
}

Descriptor open_counter(EventCounter::Event event, std::uint64_t unit) {
    using enum EventCounter::Event;
    perf_event_attr request{};
    request.size = sizeof request;
    request.type = event == page_faults ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE;
    request.config = event == cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
    request.config |= unit << PERF_PMU_TYPE_SHIFT;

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

EventCounter::EventCounter(Event event) {
    for (const std::uint64_t unit :
         event == Event::page_faults ? std::vector<std::uint64_t>{0} : counting_units())
        counters_.push_back(open_counter(event, unit));
    if (!std::ranges::all_of(counters_, &Descriptor::is_open)) counters_.clear();
}

std::optional<double> EventCounter::total() const {
    std::vector<CounterReading> readings;
    for (const Descriptor& counter : counters_) {
        if (read(counter.number(), &readings.emplace_back(), sizeof(CounterReading)) !=
            sizeof(CounterReading))
            return std::nullopt;
    }
    return total_of(readings);
}

std::optional<double> total_of(std::span<const CounterReading> readings) {
    CounterReading all;
    for (const CounterReading& each : readings) {
        all.count += each.count;
        all.time_running += each.time_running;
        all.time_enabled = std::max(all.time_enabled, each.time_enabled);
    }
    if (all.time_running == 0) return std::nullopt;
    // With too few counters for everyone, the kernel lets them take turns.
    const double share = static_cast<double>(all.time_running) / static_cast<double>(all.time_enabled);
    return std::round(static_cast<double>(all.count) / std::min(share, 1.0));
}

bool has_hardware_counters() {
    static const bool has = EventCounter(EventCounter::Event::instructions).is_open();
    return has;
}

}  // namespace regress::process
