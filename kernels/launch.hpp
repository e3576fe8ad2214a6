#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/device.hpp"
#include "kernels/list.hpp"

namespace regress::kernels {

template <typename Kernel>
void launch(Stream& stream, const Kernel& kernel, Grid grid) {
    if (grid.blocks > 0 && grid.rows > 0) stream.launch(number_of<Kernel>(), &kernel, grid);
}

inline Index lanes_for(const DeviceFacts& facts, Index wanted = 256) {
    return std::min(wanted, facts.most_lanes);
}

// A thread for each item, up to the number that keeps a device full.
inline Grid grid_for(const DeviceFacts& facts, Index items) {
    constexpr Index blocks_a_multiprocessor = 32;
    const Index lanes = lanes_for(facts);
    return {std::min((items + lanes - 1) / lanes, blocks_a_multiprocessor * facts.multiprocessors), lanes};
}

[[noreturn]] void refuse_count(std::int64_t count);

// Throws Failure for a count that a kernel cannot index.
inline Index to_index(std::int64_t count) {
    if (count > most_elements) refuse_count(count);
    return static_cast<Index>(count);
}

}  // namespace regress::kernels
