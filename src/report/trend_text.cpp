#include "report/trend_text.hpp"

#include <fmt/core.h>

#include "report/chart.hpp"
#include "report/outline.hpp"
#include "results/units.hpp"
#include "stats/change_points.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

std::string summary_of(const Trend& trend) {
    if (trend.values.empty()) return "";
    const bool is_too_short = trend.values.size() < stats::least_points_for_a_change;
    return fmt::format(": {}{}{}, now {}", trend.changes.empty() && !is_too_short ? "no change in " : "",
                       count_of(trend.values.size(), "point"),
                       trend.changes.empty() && is_too_short ? ", too few to show a change" : "",
                       format_value(trend.values.back(), trend.metric.unit));
}

std::string trend_text(const Trend& trend, const HistoryReport& report, const TextStyle& style) {
    constexpr std::size_t usual_width = 80;
    const std::size_t width = style.width > 0 ? std::min<std::size_t>(style.width, 120) : usual_width;
    std::string text = style.line(title_of(trend, report) + summary_of(trend));
    if (trend.values.size() > 1) text += trend_chart(trend, width, trend.changes.empty() ? 2 : 5);
    for (const TrendChange& change : trend.changes) {
        const std::string sentence = change_sentence(trend, change);
        const std::size_t end_of_verdict = sentence.find(' ');
        text += style.sentence("  ", sentence.substr(0, end_of_verdict), sentence.substr(end_of_verdict)) +
                style.command("    ", change.bisect);
    }
    return text;
}

}  // namespace

std::string trends_text(const HistoryReport& report, const TextStyle& style) {
    constexpr std::size_t most_steady = 10;
    std::vector<std::string> parts;
    std::size_t steady = 0;
    for (const Trend* trend : worst_first(report.series)) {
        steady += trend->changes.empty() ? 1 : 0;
        if (steady <= most_steady || !style.folds) parts.push_back(trend_text(*trend, report, style));
    }
    if (steady > most_steady && style.folds)
        parts.push_back(
            style.line(fmt::format("{} more have no change (--all draws them).", steady - most_steady)));
    parts.push_back(style.line(tally_of(report)) + style.lines(report.notes));
    return paragraphs(parts);
}

}  // namespace regress::report
