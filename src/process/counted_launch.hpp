#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "process/launch.hpp"
#include "util/descriptor.hpp"

namespace regress::process {

// `launch`, with the counts that the options ask for. Without hardware counters cachegrind counts the
// instructions.
Outcome launch_counted(const Command& command, const LaunchOptions& options);

// Why this machine cannot count that, and what to do. Empty if it can.
std::string obstacle_to(Counting counting);

// Counts an event in user space, in every program that this thread starts while the object lives, from its
// exec on and with all that it starts in turn.
class EventCounter {
public:
    // Every kernel counts page faults, so they can check this class where the hardware counts nothing.
    enum class Event : std::uint8_t { instructions, cycles, page_faults };

    explicit EventCounter(Event event);

    // False in most virtual machines, and where perf_event_paranoid is above 2.
    [[nodiscard]] bool is_open() const { return !counters_.empty(); }

    // Absent if the event was never counted.
    [[nodiscard]] std::optional<double> total() const;

private:
    std::vector<Descriptor> counters_;  // one for each kind of core
};

// As the kernel gives it.
struct CounterReading {
    std::uint64_t count = 0;
    std::uint64_t time_enabled = 0;
    std::uint64_t time_running = 0;
};

// Of the counters of several kinds of core, each of which runs only while the program is on its kind.
std::optional<double> total_of(std::span<const CounterReading> readings);

bool has_hardware_counters();

}  // namespace regress::process
