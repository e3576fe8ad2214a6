#pragma once

#include <algorithm>
#include <cstddef>

namespace regress::variants {

// HIP reports the L2, but most recent AMD GPUs have an Infinity Cache behind it: 256 MB behind 4 MB on an
// MI300X. Too large a figure only makes a flush longer, so this assumes that much, where memory allows.
constexpr std::size_t amd_last_level_cache_bytes(std::size_t l2_bytes, std::size_t memory_bytes) {
    constexpr std::size_t largest_infinity_cache = std::size_t{256} << 20U;
    return std::max(l2_bytes, std::min(largest_infinity_cache, memory_bytes / 16));
}

}  // namespace regress::variants
