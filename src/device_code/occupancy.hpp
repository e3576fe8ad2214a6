#pragma once

#include <optional>

#include "device_code/kernel.hpp"

namespace regress::device_code {

// The share of a multiprocessor's warps that a kernel can fill, as far as each resource goes.
struct Occupancy {
    double by_registers = 1;
    double by_shared = 1;
    double by_blocks = 1;     // of which it holds only so many, and only whole ones
    std::size_t threads = 0;  // in a block: its launch bounds, or else 256

    [[nodiscard]] double share() const;
};

// Absent for an architecture whose limits are not known.
std::optional<Occupancy> occupancy_of(const Kernel& kernel);

}  // namespace regress::device_code
