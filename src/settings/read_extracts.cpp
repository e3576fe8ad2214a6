#include "settings/read_extracts.hpp"

#include <fmt/core.h>

#include "results/direction.hpp"
#include "results/metrics.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

// The pattern, and for each later group with a name a copy in which that is the first.
std::vector<Regex> patterns_of_values(const std::string& text) {
    // A parenthesis that is quoted, escaped or in a class opens nothing.
    static const Regex token(
        R"re((?s)\\Q.*?(?:\\E|\z)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|(\(\?P?<\w+>)|\(\?|(\())re");
    static const Regex no_number(R"(\(\?P?<(?:units?>|\w+>[A-Za-z|/?+*\[\]-]+\)))");
    std::vector<Regex> patterns{Regex(text, option::extract)};
    if (!patterns.front().has_group())
        throw OptionError(option::extract,
                          "'{}' has no group; put the number in parentheses, like 'took ([0-9.]+) ms'", text);
    std::string before;
    std::size_t from = 0;
    for (const Regex::Groups& found : token.find_all(text)) {
        if (found[1].empty() && found[2].empty()) continue;
        const std::size_t start = start_of(found[0], text);
        before += text.substr(from, start - from);
        if (from > 0 && !found[1].empty() &&
            no_number.match_start(std::string_view(text).substr(start)).empty())
            patterns.emplace_back(before + text.substr(start), option::extract);
        before += "(?:";
        from = end_of(found[0], text);
    }
    return patterns;
}

// The unit says which way is better, so one that does not fit a value would turn its verdict over.
void require_fit(const std::string& unit, const ExtractSpec& extract, bool has_own_pattern) {
    static const Regex rate(R"((?i)(?:\A|[^a-z])(?:rate|speed)(?:\z|[^a-z]))");
    const Direction named = direction_of({unit});
    std::string words = extract.metric + " " + (has_own_pattern ? extract.pattern.text() : "");
    // These name what runs more often than what is measured.
    static const Regex subject(R"((?i)cpu|mem(?:cpy|set|move|cmp)|malloc|runtime)");
    subject.replace_all(words, "");
    Direction own = direction_of({words});
    if (own.is_assumed && rate.is_in(words)) own = {Better::higher, false};
    if (named.is_assumed || own.is_assumed || own.better == named.better) return;
    throw OptionError(option::unit, "'{}' does not seem to fit '{}'; give one for each value, in their order",
                      unit, extract.metric);
}

std::optional<stats::Take> read_take(const OptionSet& options) {
    const std::optional<stats::Take> take = stats::Take::named(options.text(option::take));
    if (options.has(option::take) && !take)
        throw OptionError(
            option::take,
            "'{}' is not known; give last, first, median, mean, min, max, sum, or a percentile such as p99",
            options.text(option::take));
    for (const std::string& metric :
         options.has(option::stop_after) ? options.all(option::metric) : std::vector<std::string>()) {
        if (metric != metrics::wall && !metrics::is_from({metrics::Source::output}, metric))
            throw OptionError(option::stop_after,
                              " ends a run before its '{}' is known; measure that in another benchmark",
                              metric);
    }
    return take;
}

}  // namespace

std::vector<ExtractSpec> read_extracts(const OptionSet& options) {
    const std::vector<std::string> texts = options.all(option::extract);
    std::vector<Regex> patterns;
    for (const std::string& text : texts) append(patterns, patterns_of_values(text));
    std::vector<std::string> units = options.all(option::unit);
    if (units.size() > 1 && units.size() != patterns.size())
        throw OptionError(option::unit, "there are {} for {}; give one for all, or one for each",
                          units.size(), count_of(patterns.size(), "value"));
    const bool is_shared = units.size() == 1 && patterns.size() > 1 && !options.has(option::better);
    units.resize(patterns.size(), options.text(option::unit));

    const std::optional<stats::Take> take = read_take(options);
    std::vector<ExtractSpec> extracts;
    for (const Regex& pattern : patterns) {
        std::string metric = patterns.size() > 1 ? pattern.name_of_first_group() : "value";
        if (metric.empty()) metric = fmt::format("value{}", extracts.size() + 1);
        extracts.push_back({pattern, metric, units[extracts.size()], take, options.get(option::stop_after)});
        if (is_shared) require_fit(units.front(), extracts.back(), patterns.size() == texts.size());
    }
    return extracts;
}

}  // namespace regress::settings
