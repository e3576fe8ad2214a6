#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <string>

#include "report/chart.hpp"
#include "report/explanation_text.hpp"
#include "report/findings.hpp"
#include "report/outline.hpp"
#include "report/ranking.hpp"
#include "report/text_style.hpp"
#include "report/trend_words.hpp"
#include "report/writers.hpp"
#include "results/trend.hpp"
#include "results/units.hpp"
#include "stats/change_points.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

constexpr std::size_t longest_repeated = 40;  // of a command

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

// Each series drawn, with its changes marked.
std::string trends_text(const HistoryReport& report, const TextStyle& style) {
    constexpr std::size_t most_steady = 10;
    std::vector<std::string> parts;
    parts.reserve(report.shared_moves.size());
    for (const SharedMove& move : report.shared_moves)
        parts.push_back(style.line(shared_sentence(move, report)) + style.command("    ", move.bisect));
    std::size_t steady = 0;
    std::size_t told = 0;
    for (const Trend* trend : worst_first(report.series)) {
        steady += trend->changes.empty() ? 1 : 0;
        if (style.folds && only_moved_with_others(*trend)) {
            ++told;
        } else if (steady <= most_steady || !style.folds) {
            parts.push_back(trend_text(*trend, report, style));
        }
    }
    if (told > 0)
        parts.push_back(
            style.line(fmt::format("{} series moved only with the others (--all draws them).", told)));
    if (steady > most_steady && style.folds)
        parts.push_back(
            style.line(fmt::format("{} more have no change (--all draws them).", steady - most_steady)));
    parts.push_back(style.line(tally_of(report)) + style.lines(report.notes.texts()) +
                    style.line(recent_sentence(report)));
    return paragraphs(parts);
}

// What follows an error's first line.
std::string quoted_output(const std::string& error, const TextStyle& style) {
    std::vector<std::string> lines = split(error, '\n');
    lines.erase(lines.begin());
    for (std::string& line : lines) std::ranges::replace(line, '\t', ' ');
    return style.lines(lines);
}

std::string sides_text(const Report& report, bool are_ends, const TextStyle& style) {
    if (report.sides.size() < 2) return "";
    std::string text;
    for (std::size_t side = 0; side < std::min(report.sides.size(), most_sides); ++side) {
        const std::string end = side == 0 ? "good: " : "bad:  ";
        const std::string& description = report.sides[side].description;
        const bool is_in_a_row = !style.is_verbose && description.size() > longest_repeated &&
                                 report.rows.size() == 1 && report.rows.front().id.subject == description;
        text += style.line((are_ends ? end : letter_of(side) + ": ") +
                           (is_in_a_row ? "the command below" : description));
    }
    if (!report.differences.empty()) text += style.line("They also differ in:");
    for (const auto& [what, a, b] : report.differences)
        text += style.line(fmt::format("  {}: {} → {}", what, a, b));
    return text;
}

std::string range_of(const std::vector<const Row*>& rows) {
    std::vector<double> ratios;
    for (const Row* row : rows) {
        if (row->result.ratio) ratios.push_back(*row->result.ratio);
    }
    if (ratios.empty()) return "";
    const auto [least, most] = std::ranges::minmax(ratios);
    return fmt::format(", at {} to {}", format_ratio(least, std::nullopt), format_ratio(most, std::nullopt));
}

std::string rows_text(const std::vector<Row>& rows, const TextStyle& style) {
    const FoldedRows folded = style.folds ? fold(rows) : FoldedRows{worst_first(rows)};
    std::string text;
    std::set<std::string> quoted;
    std::string previous;
    for (const Row* row : folded.shown) {
        // A benchmark that failed did so for all its metrics at once.
        const std::string sentence = style.row(*row);
        if (sentence != previous) text += sentence;
        if (quoted.insert(row->error).second) text += quoted_output(row->error, style);
        text += explanation_text(*row, style);
        previous = sentence;
    }
    if (!folded.inconclusive.empty())
        text += style.line(fmt::format("{} more are inconclusive{} (--all lists them).",
                                       folded.inconclusive.size(), range_of(folded.inconclusive)));
    if (!folded.unchanged.empty())
        text += style.line(fmt::format("{} {}are unchanged (--all lists them).", folded.unchanged.size(),
                                       text.empty() ? "" : "more "));
    return text;
}

std::string rankings_text(const Report& report, const TextStyle& style) {
    std::vector<std::string> tables;
    for (Ranking& ranking : rankings_of(report)) {
        ranking.lines.insert(ranking.lines.begin(), ranking_titles);
        std::vector<std::size_t> widths(ranking_titles.size());
        for (const std::vector<std::string>& cells : ranking.lines) {
            for (std::size_t at = 0; at + 1 < cells.size(); ++at)
                widths[at] = std::max(widths[at], columns_of(printable(cells[at])));
        }
        std::string& table = tables.emplace_back(style.line("Ranked by " + ranking.title + ":"));
        for (const std::vector<std::string>& cells : ranking.lines) {
            std::string line;
            for (std::size_t at = 0; at < cells.size(); ++at)
                line += fmt::format("  {:<{}}", printable(cells[at]), widths[at]);
            line.erase(line.find_last_not_of(' ') + 1);
            table += (style.width > 0 ? shorten(line, style.width) : line) + "\n";
        }
    }
    return paragraphs(tables);
}

// Its row has named a long command already.
std::vector<std::string> remarks_in_brief(const Report& report) {
    std::vector<std::string> remarks = remarks_on(report, false);
    const std::string subject = report.rows.empty() ? "" : report.rows.front().id.subject;
    if (subject.size() > longest_repeated &&
        std::ranges::all_of(report.rows, [&](const Row& row) { return row.id.subject == subject; })) {
        for (std::string& remark : remarks)
            boost::replace_all(remark, subject, shorten(subject, longest_repeated / 2));
    }
    if (const std::size_t details = report.notes.texts(Note::Weight::detail).size(); details > 2)
        remarks.push_back(fmt::format("--verbose shows {} more notes.", details));
    return remarks;
}

std::string footer(const Report& report, const TextStyle& style) {
    return (report.rows.size() > 1 ? style.line(tally_of(report.rows)) : "") +
           style.lines(style.is_verbose ? remarks_on(report, true) : remarks_in_brief(report)) +
           style.line(cost_of(report)) +
           (report.is_from_files() ? "" : style.command("Repeat: ", report.provenance.command));
}

}  // namespace

std::string write_text(const Document& document, const TextStyle& style) {
    const Report* report = comparison_in(document);
    if (report == nullptr) return trends_text(std::get<HistoryReport>(document), style);
    const auto* bisect = std::get_if<BisectReport>(&document);
    const bool has_ends = bisect != nullptr && !report->gate;
    return paragraphs({style.lines(lead_of(*report)), sides_text(*report, has_ends, style),
                       (has_ends && bisect->searched > 0
                            ? style.line(fmt::format("Over {}:", count_of(bisect->searched, bisect->kind)))
                            : "") +
                           rows_text(report->rows, style),
                       rankings_text(*report, style), bisect != nullptr ? findings_text(*bisect, style) : "",
                       footer(*report, style),
                       report->gate ? style.sentence("The gate has ", passes(*report) ? "passed" : "failed",
                                                     gate_caveat(*report) + ".")
                                    : ""});
}

std::string write_errors(const std::vector<Row>& rows) {
    std::string text;
    std::set<std::string> seen{""};
    for (const Row& row : rows) {
        if (seen.insert(row.error).second) text += fmt::format("regress: {}\n", printable_lines(row.error));
    }
    return text;
}

}  // namespace regress::report
