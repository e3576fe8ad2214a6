// The metrics that every process has.
#pragma once

#include <string>
#include <vector>

#include "results/row.hpp"

namespace regress::metrics {

inline constexpr const char* wall = "wall";
inline constexpr const char* cpu = "cpu";
inline constexpr const char* rss = "rss";

// What --extract finds.
inline constexpr const char* extracted = "value";

inline std::vector<Metric> of_any_process() {
    return {{wall, "s"}, {cpu, "s"}, {rss, "B"}};
}

}  // namespace regress::metrics
