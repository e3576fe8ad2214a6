#pragma once

#include <cstdint>
#include <optional>

#include "process/descriptor.hpp"

namespace regress::process {

// Counts an event in user space, in every program that this thread starts while the object lives, from its
// exec on and with all that it starts in turn.
class EventCounter {
public:
    // Every kernel counts page faults, so they can check this class where the hardware counts nothing.
    enum class Event : std::uint8_t { instructions, cycles, page_faults };

    explicit EventCounter(Event event);

    // False in most virtual machines, and where perf_event_paranoid is above 2.
    [[nodiscard]] bool is_open() const { return counter_.is_open(); }

    // Absent if the event was never counted.
    [[nodiscard]] std::optional<double> total() const;

private:
    Descriptor counter_;
};

bool has_hardware_counters();

}  // namespace regress::process
