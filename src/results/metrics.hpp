#pragma once

#include <array>
#include <vector>

#include "results/row.hpp"
#include "util/ranges.hpp"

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

// What gives the values. A suite's columns and a variant's counters are their own.
enum class Source : std::uint8_t { process, counter, worker, exit_status, clean_build, file, output };

struct BuiltIn {
    const char* name;
    const char* unit;
    Source source;
    bool depends_on_layout;  // on where the linker put the code
};

inline constexpr auto built_in = std::to_array<BuiltIn>({{wall, "s", Source::process, true},
                                                         {cpu, "s", Source::process, true},
                                                         {rss, "B", Source::process, false},
                                                         {instructions, "", Source::counter, false},
                                                         {cycles, "", Source::counter, true},
                                                         {device, "s", Source::worker, true},
                                                         {throughput, "", Source::worker, true},
                                                         {build, "s", Source::clean_build, false},
                                                         {failures, "", Source::exit_status, false}});

inline BuiltIn properties_of(std::string_view name) {
    const auto* found = std::ranges::find(built_in, name, &BuiltIn::name);
    if (found != built_in.end()) return *found;
    return name.starts_with(size_prefix) ? BuiltIn{"", "B", Source::file, false}
                                         : BuiltIn{"", "", Source::output, true};
}

inline bool is_from(std::initializer_list<Source> sources, std::string_view name) {
    return contains(sources, properties_of(name).source);
}

inline std::vector<Metric> given_by(std::initializer_list<Source> sources) {
    std::vector<Metric> found;
    for (const BuiltIn& each : built_in) {
        if (contains(sources, each.source)) found.push_back({each.name, each.unit});
    }
    return found;
}

inline bool depends_on_layout(const Metric& metric) {
    return properties_of(metric.name).depends_on_layout && metric.unit != "B";
}

// Whether zero is no value of it. A printed number without a unit may be a time too.
inline bool may_be_a_time(const Metric& metric) {
    return metric.better == Better::lower &&
           (metric.unit == "s" || (metric.unit.empty() && metric.name == extracted));
}

inline bool is_count(const Metric& metric) {
    return is_from({Source::counter}, metric.name);
}

}  // namespace regress::metrics
