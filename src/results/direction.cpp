#include "results/direction.hpp"

#include <algorithm>

#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "util/regex.hpp"

namespace regress::inline results {
namespace {

bool names_a_fault(std::string_view words) {
    static const Regex fault(
        R"((?i)(?:\A|[^a-z])(?:error|fail(?:ure)?|fault|miss(?:e)?|drop|timeout|retr(?:y|ie))s?(?:\z|[^a-z]))");
    return fault.is_in(words);
}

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
    if (for_each_second.is_in(words))
        return names_a_fault(words) ? Direction{Better::lower, true} : Direction{Better::higher, false};
    // A name such as "latency at 100 qps" holds both.
    if (time.is_in(words)) return Direction{Better::lower, rate.is_in(words)};
    if (rate.is_in(words)) return Direction{Better::higher, false};
    if (cost.is_in(words)) return Direction{Better::lower, false};
    return score.is_in(words) ? std::optional(Direction{Better::higher, true}) : std::nullopt;
}

}  // namespace

Direction direction_of(std::initializer_list<std::string_view> unit_and_names) {
    for (const std::string_view words : unit_and_names) {
        std::optional<Direction> direction = direction_in(words);
        if (!direction) continue;
        // A rate of errors, or JMH's gc.alloc.rate, may have the same unit as a throughput.
        const auto is_doubtful = [](std::string_view name) {
            return names_a_fault(name) || name.find("alloc.rate") != std::string_view::npos;
        };
        if (direction->better == Better::higher && std::ranges::any_of(unit_and_names, is_doubtful))
            direction->is_assumed = true;
        return *direction;
    }
    return {};
}

Note note_on_assumed_direction(const Metric& metric) {
    return note::assumed_direction(name_of(metric.better), metric.name,
                                   name_of(metric.better == Better::lower ? Better::higher : Better::lower));
}

}  // namespace regress::inline results
