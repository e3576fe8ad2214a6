#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/explanation_text.hpp"
#include "report/findings_text.hpp"
#include "report/outline.hpp"
#include "report/trend_text.hpp"
#include "report/writers.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

// What follows an error's first line.
std::string quoted_output(const std::string& error, const TextStyle& style) {
    std::vector<std::string> lines = split(error, '\n');
    lines.erase(lines.begin());
    for (std::string& line : lines) std::ranges::replace(line, '\t', ' ');
    return style.lines(lines);
}

std::string sides_text(const Report& report, const std::vector<std::string>& names, const TextStyle& style) {
    if (report.sides.size() < 2) return "";
    std::string text = style.line(names[0] + report.sides[0].description) +
                       style.line(names[1] + report.sides[1].description);
    if (!report.differences.empty()) text += style.line("They also differ in:");
    for (const auto& [what, a, b] : report.differences)
        text += style.line(fmt::format("  {}: {} → {}", what, a, b));
    return text;
}

std::string rows_text(const std::vector<Row>& rows, const TextStyle& style) {
    constexpr std::size_t most_unfolded = 3;
    const auto is_unchanged = [](const Row& row) { return row.verdict == Verdict::unchanged; };
    const auto unchanged = static_cast<std::size_t>(std::ranges::count_if(rows, is_unchanged));
    const bool folds = style.folds && unchanged > most_unfolded;
    std::string text;
    std::set<std::string> quoted;
    std::string previous;
    for (const Row* row : worst_first(rows)) {
        if (folds && is_unchanged(*row)) continue;
        // A benchmark that failed did so for all its metrics at once.
        const std::string sentence = style.row(*row);
        if (sentence != previous) text += sentence;
        if (quoted.insert(row->error).second) text += quoted_output(row->error, style);
        text += explanation_text(*row, style);
        previous = sentence;
    }
    return folds ? text + style.line(fmt::format("{} {}are unchanged (--all lists them).", unchanged,
                                                 text.empty() ? "" : "more "))
                 : text;
}

std::string footer(const Report& report, const TextStyle& style) {
    return (report.rows.size() > 1 ? style.line(tally_of(report.rows)) : "") +
           style.lines(remarks_on(report)) + style.line(cost_of(report)) +
           (report.is_from_files() ? "" : style.command("Repeat: ", report.provenance.command));
}

}  // namespace

std::string write_text(const Document& document, const TextStyle& style) {
    const Report* report = comparison_in(document);
    if (report == nullptr) return trends_text(std::get<HistoryReport>(document), style);
    const auto* bisect = std::get_if<BisectReport>(&document);
    const bool has_ends = bisect != nullptr && !report->is_gate;
    return paragraphs({sides_text(*report,
                                  has_ends ? std::vector<std::string>{"good: ", "bad:  "}
                                           : std::vector<std::string>{"A: ", "B: "},
                                  style),
                       (has_ends && bisect->searched > 0
                            ? style.line(fmt::format("Over {}:", count_of(bisect->searched, bisect->kind)))
                            : "") +
                           rows_text(report->rows, style),
                       bisect != nullptr ? findings_text(*bisect, style) : "", footer(*report, style),
                       report->is_gate
                           ? style.sentence("The gate has ", passes(*report) ? "passed" : "failed",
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
