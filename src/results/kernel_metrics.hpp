// The names in a row of --kernels. Its values are facts about machine code, and no times.
#pragma once

namespace regress::kernel_metrics {

inline constexpr const char* scratch = "scratch";
inline constexpr const char* occupancy = "occupancy";
inline constexpr const char* registers = "registers";
inline constexpr const char* shared = "shared";
inline constexpr const char* code = "code";

// Parameters.
inline constexpr const char* arch = "arch";
inline constexpr const char* copy = "copy";

// Further counters of occupancy: the size of a block, and what each resource alone would allow.
inline constexpr const char* threads = "threads";
inline constexpr const char* by_registers = "by_registers";
inline constexpr const char* by_shared = "by_shared";

}  // namespace regress::kernel_metrics
