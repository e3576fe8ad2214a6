#include "results/direction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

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

// In "p99 at 500 req/s", the rate was set. In "batch 32 tok/s" it was not.
std::string without_load(std::string_view words) {
    static const Regex load(R"((?i)(?:\A|[^a-z\d^])\d[\d.,]*[\dk] ?(?:req\w*/s\w*|[qr]ps))"
                            R"(|(?:[@(\[]|\bat) ?\d[\d.,]*[\dk] ?(?:[a-z]+/s\w*|[tf]ps))");
    std::string rest(words);
    if (rest.find_first_of("0123456789") != std::string::npos) load.replace_all(rest, "");
    return rest;
}

std::optional<Direction> direction_in(std::string_view words) {
    static const Regex for_each_second(
        R"((?i)(?:(?:/ ?|per[-_ ])(?:s|[mun]s|µs|min|minute|h|hour)|(?:/|per)[-_ ]?sec(?:ond)?)(?:\z|[^a-z/]))");
    static const Regex rate(
        R"((?i)flops|speed[-_ ]?up|throughput|goodput|bandwidth|utili[sz]ation|\A[kmgt]?ops\z|(?:\A|[^a-z])[kmgtp]?(?:iops|[qrtfb]ps|hz)(?:\z|[^a-z]))");
    static const Regex time(
        R"((?i)time|timing|latenc|duration|elapsed|delay|overhead|(?:\A|[^a-z])(?:[mun]s|secs?|seconds)(?:\z|[^a-z]))");
    static const Regex cost(
        R"((?i)/(?:op|iter)|cost|wall|cpu|mem|rss|size|byte|alloc|cycle|instruction|miss|fault|error|fail|perplexity|(?:\A|[^a-z])(?:loss|r?mse|mae)(?:\z|[^a-z])|non.?2xx|[45]xx)");
    static const Regex score(R"((?i)\Ascore\z)");
    if (words.empty()) return std::nullopt;
    if (const std::optional<Better> stated = stated_better(words)) return Direction{*stated, false};
    if (conversion(words, "s") || conversion(words, "B")) return Direction{Better::lower, false};
    const NameEnding ending = ending_of(words);
    if (for_each_second.is_in(words) || !ending.rate.empty())
        return names_a_fault(words) ? Direction{Better::lower, true} : Direction{Better::higher, false};
    if (ending.is_doubtful) return Direction{};
    // A name such as "latency at 100 qps" holds both.
    if (time.is_in(words)) return Direction{Better::lower, rate.is_in(words)};
    if (rate.is_in(words)) return Direction{Better::higher, false};
    if (cost.is_in(words)) return Direction{Better::lower, false};
    return score.is_in(words) ? std::optional(Direction{Better::higher, true}) : std::nullopt;
}

// "byte hit ratio" holds the word of a cost.
std::optional<Direction> direction_in_title(std::string_view words) {
    const bool is_a_merit = names_a_merit(words) && !stated_better(words);
    return is_a_merit ? Direction{Better::higher, false} : direction_in(words);
}

// A benchmark called "coverage" or "accuracy check" may well be timed, so it takes a unit to be sure.
std::optional<Direction> direction_in_name(std::string_view name, bool is_in_percent) {
    static const Regex hardly_timed(
        R"((?i)(?:\A|[^a-z])(?:accuracy|recall|precision|availability|f1[-_ ]score|(?:success|pass|hit)[-_ ]?rat(?:e|io))\z)");
    static const Regex test(R"((?i)\A(?:test|bench|bm_))");
    if (is_in_percent) return direction_in_title(name);
    return hardly_timed.is_in(name) && names_a_merit(name) && !test.is_in(name)
               ? Direction{Better::higher, true}
               : direction_in(name);
}

}  // namespace

bool names_a_merit(std::string_view title) {
    // Not "success" alone, since a column may be called "login success".
    static const Regex merit(
        R"((?i)(?:\A|[^a-z])(?:accuracy|coverage|recall|precision|f1|au(?:ro)?c|bleu|ndcg|mrr|psnr|availability|uptime|(?:success|pass|hit)[-_ ]?(?:rate|ratio)|successes|successful[-_ ]requests)(?:\z|[^a-z]))");
    // As in "recall time", "coverage overhead" and "double precision".
    static const Regex no_merit(
        R"((?i)(?:\A|[^p])time|timing|latenc|duration|overhead|cost|loss|single|double|half|mixed|(?:\A|[^a-z])(?:err|r?mse|mae|gap|[mun]?s|[kmg]i?b|bytes)(?:\z|[^a-z]))");
    return merit.is_in(title) && !no_merit.is_in(title) && !names_a_fault(title);
}

std::optional<Better> stated_better(std::string_view words) {
    static const Regex stated(
        R"((?i)(?:(higher|bigger|larger|greater|more)|lower|smaller|less|fewer)[-_ ]?(?:is[-_ ]?)?better)");
    static const Regex arrow(R"([^ ] *\(?(?:(↑|⬆)|↓|⬇)(?:\xEF\xB8\x8F)?\)?\z)");
    Regex::Groups found = stated.find(words);
    if (found.empty()) found = arrow.find(words);
    return found.empty() ? std::nullopt : std::optional(found[1].empty() ? Better::lower : Better::higher);
}

Direction direction_of(std::initializer_list<std::string_view> unit_and_titles, std::string_view benchmark) {
    std::optional<Direction> direction;
    for (const std::string_view words : unit_and_titles) {
        if (!direction) direction = direction_in_title(without_load(words));
    }
    if (!direction)
        direction = direction_in_name(without_load(benchmark), std::ranges::count(unit_and_titles, "%") > 0);
    if (!direction) return {};
    // A rate of errors, or JMH's gc.alloc.rate, may have the same unit as a throughput.
    const auto is_doubtful = [](std::string_view name) {
        return names_a_fault(name) || name.find("alloc.rate") != std::string_view::npos;
    };
    if (direction->better == Better::higher &&
        (std::ranges::any_of(unit_and_titles, is_doubtful) || is_doubtful(benchmark)))
        direction->is_assumed = true;
    return *direction;
}

NameEnding ending_of(std::string_view name) {
    static const Regex last_words(R"((?i)([a-z]+)[-_ ](?:s|secs?)\z|(?:\A|[^a-z])(ops)[-_ ]([mun]s)\z)");
    static const Regex of_time(R"((?i)time|latenc|duration|elapsed|delay|wall|(?:\A|[^a-z])per[^a-z])");
    static const Regex of_rate(R"((?i)throughput|bandwidth)");
    static const Regex size(R"((?i)\A([kmgt])(i?)b\z)");
    static const Regex counted(
        R"((?i)\A[kmg]?(?:(?:tok|req|op|it|img|msg|txn?|elem|flop|byte|bit)s?|tokens|requests|iters|images|samples|items|rows|frames|queries|events)\z)");
    // A plural may be what is counted, or the name of what was timed, as in kmeans_s.
    static const Regex may_be_counted(
        R"((?i)[^siu]s\z|\A(?:token|request|iter|image|sample|item|row|frame|query|event)\z)");
    const Regex::Groups found = last_words.find(name);
    if (found.empty() || of_time.is_in(name)) return {};
    if (!found[2].empty()) return {.rate = "ops/" + std::string(found[3])};
    if (const Regex::Groups parts = size.find(found[1]); !parts.empty())
        return {.rate =
                    fmt::format("{:c}{}B/s", std::toupper(parts[1].front()), parts[2].empty() ? "" : "i")};
    if (counted.is_in(found[1]) || of_rate.is_in(name)) return {.rate = std::string(found[1]) + "/s"};
    return {.is_doubtful = may_be_counted.is_in(found[1])};
}

Note note_on_assumed_direction(const Metric& metric) {
    return note::assumed_direction(name_of(metric.better), metric.name, name_of(opposite_of(metric.better)));
}

}  // namespace regress::inline results
