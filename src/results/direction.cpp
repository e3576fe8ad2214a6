#include "results/direction.hpp"

#include <fmt/core.h>

#include "results/units.hpp"
#include "util/regex.hpp"

namespace regress::inline results {
namespace {

std::optional<Direction> direction_in(std::string_view words) {
    static const Regex for_each_second(
        R"((?i)(?:(?:/ ?|per[-_ ])(?:s|[mun]s|µs|min|minute|h|hour)|(?:/|per)[-_ ]?sec(?:ond)?)(?:\z|[^a-z/]))");
    static const Regex rate(
        R"((?i)flops|speed[-_ ]?up|throughput|bandwidth|utili[sz]ation|\A[kmgt]?ops\z|(?:\A|[^a-z])[kmgtp]?(?:iops|[qrtfb]ps|hz)(?:\z|[^a-z]))");
    static const Regex time(
        R"((?i)time|latenc|duration|elapsed|delay|overhead|(?:\A|[^a-z])(?:[mun]s|secs?|seconds)(?:\z|[^a-z]))");
    static const Regex cost(
        R"((?i)/(?:op|iter)|wall|cpu|mem|rss|size|byte|alloc|cycle|instruction|miss|fault|error|fail)");
    static const Regex score(R"((?i)\Ascore\z)");
    if (words.empty()) return std::nullopt;
    if (conversion(words, "s") || conversion(words, "B")) return Direction{Better::lower, false};
    if (for_each_second.is_in(words)) return Direction{Better::higher, false};
    // A name such as "latency at 100 qps" holds both.
    if (time.is_in(words)) return Direction{Better::lower, rate.is_in(words)};
    if (rate.is_in(words)) return Direction{Better::higher, false};
    if (cost.is_in(words)) return Direction{Better::lower, false};
    return score.is_in(words) ? std::optional(Direction{Better::higher, true}) : std::nullopt;
}

}  // namespace

Direction direction_of(std::initializer_list<std::string_view> unit_and_names) {
    for (const std::string_view words : unit_and_names) {
        if (const std::optional<Direction> direction = direction_in(words)) return *direction;
    }
    return {};
}

std::string note_on_assumed_direction(const Metric& metric) {
    return fmt::format("It is assumed that a {} '{}' is better. If it is not, give --better {}.",
                       name_of(metric.better), metric.name,
                       name_of(metric.better == Better::lower ? Better::higher : Better::lower));
}

}  // namespace regress::inline results
