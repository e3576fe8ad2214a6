#pragma once

#include <string>
#include <vector>

#include "results/row.hpp"

namespace regress::metrics {

inline constexpr const char* wall = "wall";
inline constexpr const char* cpu = "cpu";
inline constexpr const char* rss = "rss";
inline constexpr const char* instructions = "instructions";
inline constexpr const char* cycles = "cycles";

// A variant's time between events on its device, and its images or calls a second.
inline constexpr const char* device = "device";
inline constexpr const char* throughput = "throughput";

// What --extract finds.
inline constexpr const char* extracted = "value";
// The time of a clean build.
inline constexpr const char* build = "build";
// 1 for a run that fails, and 0 for one that passes.
inline constexpr const char* failures = "failures";
// The bytes of the file or folder whose path follows.
inline constexpr std::string_view size_prefix = "size:";

inline std::vector<Metric> of_any_process() {
    return {{wall, "s"}, {cpu, "s"}, {rss, "B"}, {instructions, ""}, {cycles, ""}};
}

// Whether its values can depend on where the linker put the code.
inline bool depends_on_layout(const Metric& metric) {
    return metric.name != instructions && metric.name != build && metric.name != failures &&
           metric.unit != "B";
}

// Whether zero is no value of it. A printed number without a unit may be a time too.
inline bool may_be_a_time(const Metric& metric) {
    return metric.better == Better::lower &&
           (metric.unit == "s" || (metric.unit.empty() && metric.name == extracted));
}

inline bool is_count(const Metric& metric) {
    return metric.name == instructions || metric.name == cycles;
}

}  // namespace regress::metrics
