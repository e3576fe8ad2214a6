#pragma once

#include <cstdint>

#include "variants/family.hpp"

namespace regress::dispatch {

enum class Arithmetic : std::uint8_t { add, multiply };
enum class Layout : std::uint8_t { contiguous, channels_last };

inline constexpr std::int64_t residual_batch = 4;

Workloads splitting(Context& context, std::int64_t rows, std::int64_t columns, std::int64_t parts);
Workloads calculating(Context& context, std::int64_t rows, std::int64_t columns, Arithmetic arithmetic);

// Forward and backward through residual blocks.
Workloads residual_passes(Context& context, Layout layout);

}  // namespace regress::dispatch
