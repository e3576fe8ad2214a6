#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

#include "report/chart.hpp"
#include "report/explanation_text.hpp"
#include "report/findings.hpp"
#include "report/heading.hpp"
#include "report/markdown.hpp"
#include "report/outline.hpp"
#include "report/ranking.hpp"
#include "report/sentence.hpp"
#include "report/sharing.hpp"
#include "report/trend_words.hpp"
#include "report/writers.hpp"
#include "results/units.hpp"
#include "shell/secrets.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

using markdown::code;
using markdown::prose;
using Cells = std::vector<std::string>;

// GitHub refuses a comment of more than 65,536 characters.
constexpr std::size_t bytes_for_a_table = 20'000;
constexpr std::size_t most_details = 3;

// As many rows as fit, and a line on the rest.
std::string capped_table(const Cells& titles, std::vector<Cells> rows) {
    std::size_t shown = 0;
    for (std::size_t bytes = 0; shown < rows.size() && bytes < bytes_for_a_table; ++shown)
        bytes += join(rows[shown], " | ").size() + 5;
    const std::size_t left_out = rows.size() - shown;
    rows.resize(shown);
    return markdown::table(titles, rows) +
           (left_out > 0 ? fmt::format("\nAnd {} more, which the HTML and CSV reports hold.\n", left_out)
                         : "");
}

std::string prose_list(const std::vector<std::string>& sentences) {
    return markdown::list(transformed(sentences, prose));
}

Cells cells_of(const Row& row, bool has_two_sides) {
    const auto value = [&](const std::optional<Series>& side) {
        return side && side->size() > 0 ? prose(format_value(typical(*side), row.metric.unit)) : "";
    };
    const std::string name =
        code(title_of(row.id)) + (row.metric.name == "wall" ? "" : " " + prose("(" + row.metric.name + ")"));
    const std::string runs = std::to_string(std::max(row.a ? row.a->size() : 0, row.b ? row.b->size() : 0));
    if (!has_two_sides) return {name, row.error.empty() ? value(row.a) : "failed", runs};
    const bool is_bad =
        row.waiver.empty() && (row.verdict == Verdict::regressed || row.verdict == Verdict::failed);
    const std::string verdict = verdict_word(row) + (row.result.some_runs_only ? " in some runs" : "") +
                                (row.layouts ? " over " + count_of(row.layouts->count, "layout") : "");
    return {name,
            is_bad ? "**" + verdict + "**" : verdict,
            row.result.ratio ? format_ratio(*row.result.ratio, row.result.interval) : "",
            value(row.a),
            value(row.b),
            runs};
}

std::string results_markdown(const Report& report) {
    const bool has_two_sides =
        report.sides.size() > 1 ||
        std::ranges::any_of(report.rows, [](const Row& row) { return row.b.has_value(); });
    const Cells titles = has_two_sides ? Cells{"benchmark", "verdict", "change", "A", "B", "samples"}
                                       : Cells{"benchmark", "median", "samples"};
    const auto table_of = [&](const std::vector<const Row*>& rows) {
        return capped_table(titles,
                            transformed(rows, [&](const Row* row) { return cells_of(*row, has_two_sides); }));
    };
    const auto [shown, inconclusive, unchanged] = fold(report.rows);
    return paragraphs(
        {table_of(shown),
         markdown::folded(fmt::format("{} more inconclusive", inconclusive.size()), table_of(inconclusive)),
         markdown::folded(fmt::format("{} unchanged", unchanged.size()), table_of(unchanged))});
}

std::string rankings_markdown(const Report& report) {
    std::vector<std::string> parts;
    for (const Ranking& ranking : rankings_of(report)) {
        const auto escaped = [](const Cells& cells) { return transformed(cells, prose); };
        parts.insert(parts.end(), {fmt::format("Ranked by {}:\n", code(ranking.title)),
                                   markdown::table(ranking_titles, transformed(ranking.lines, escaped))});
    }
    return paragraphs(parts);
}

std::string excuses_markdown(const Report& report) {
    constexpr std::size_t most_bytes = 8000;
    std::vector<std::string> parts;
    std::set<std::string> seen{""};
    std::size_t bytes = 0;
    for (const Row& row : report.rows) {
        if (bytes > most_bytes) break;
        std::string part;
        if (!row.waiver.empty())
            part = fmt::format("{} is waived: {}\n", code(title_of(row.id)), prose(row.waiver));
        if (seen.insert(row.error).second)
            part = paragraphs({part, code(title_of(row.id)) + " failed:\n", markdown::fenced(row.error)});
        bytes += parts.emplace_back(part).size();
    }
    return paragraphs(parts);
}

std::string explanation_markdown(const Row& row) {
    if (!row.explanation || explanation_sentences(row).empty()) return "";
    const std::vector<Cells> table = function_table(*row.explanation);
    std::vector<Cells> rows;
    for (const Cells& cells : std::span(table).subspan(1))
        rows.emplace_back(transformed(cells, prose)).back() = code(cells.back());
    return paragraphs(
        {fmt::format("Why {} changed:\n", code(title_of(row.id))), prose_list(explanation_sentences(row)),
         rows.empty() ? "" : markdown::folded("The functions", markdown::table(table.front(), rows))});
}

std::string explanations_markdown(const Report& report) {
    std::vector<std::string> parts;
    for (const Row* row : worst_first(report.rows)) {
        if (row->explanation && parts.size() < most_details) parts.push_back(explanation_markdown(*row));
    }
    return paragraphs(parts);
}

std::string patch_markdown(const Culprit& culprit) {
    constexpr std::size_t most_bytes = 16'000;
    if (!culprit.revert) return "";
    if (!shell::masks_in(culprit.revert->patch).empty())
        return "The patch is not quoted, since it would not apply with a secret in it hidden.\n";
    if (culprit.revert->patch.size() > most_bytes)
        return "The patch is too long to quote. The HTML and JSON reports hold it.\n";
    return markdown::folded("The patch, to save as revert.patch for git apply",
                            markdown::fenced(culprit.revert->patch, "diff"));
}

std::string hunks_markdown(const Culprit& culprit) {
    if (culprit.hunks.empty()) return "";
    constexpr std::size_t most_bytes = 8000;
    std::string patch;
    for (const Hunk& hunk : culprit.hunks) {
        if (patch.size() < most_bytes) patch += fmt::format("{}:{}\n{}", hunk.file, hunk.line, hunk.patch);
    }
    return paragraphs({prose(hunks_sentence(culprit)) + "\n", markdown::fenced(patch, "diff"),
                       prose(revert_sentence(culprit)) + "\n", patch_markdown(culprit)});
}

std::string findings_markdown(const BisectReport& report) {
    std::vector<std::string> parts;
    for (const CulpritText& words : culprit_texts(report)) {
        const Culprit& culprit = *words.culprit;
        std::vector<std::string> facts = words.details;
        append(facts, words.remarks);
        for (const Effect& effect : culprit.effects | std::views::take(most_details)) {
            const Sentence sentence = sentence_for(effect.confirmation);
            facts.push_back(
                fmt::format("On fresh runs{}, {} {}{}. {}",
                            culprit.parent.label.empty() ? "" : " against " + culprit.parent.label,
                            sentence.subject, sentence.verdict, sentence.rest, share_sentence(effect)));
        }
        if (culprit.effects.size() > most_details)
            facts.push_back(fmt::format("It changes {} more, which the JSON and CSV reports hold.",
                                        culprit.effects.size() - most_details));
        if (!culprit.diffstat.empty()) facts.push_back(diffstat_sentence(culprit));

        parts.insert(parts.end(),
                     {"### " + prose(words.who) + "\n", prose_list(facts),
                      explanation_markdown(culprit.effects.front().confirmation), hunks_markdown(culprit)});
        if (!culprit.check.empty())
            parts.insert(parts.end(), {"To see it for yourself:\n", markdown::fenced(culprit.check, "sh")});
    }
    parts.push_back(prose_list(loose_ends(report)));
    for (const Search& search : report.searches | std::views::take(most_details)) {
        if (search.chart.size() < 3) continue;
        parts.push_back(
            markdown::folded("What was measured",
                             prose(chart_title(search, report)) + ":\n\n" +
                                 markdown::fenced(chart_text(search.chart, blamed_in(search, report), 0))));
    }
    parts.push_back(markdown::folded(fmt::format("{} could not be measured", report.skipped.size()),
                                     prose_list(skipped_in(report))));
    return paragraphs(parts);
}

std::string circumstances_markdown(const Report& report, bool is_bug_report) {
    std::vector<Cells> facts;
    for (const auto& [name, value] : facts_of(report.provenance.machine)) {
        if (!value.empty()) facts.push_back({code(name), prose(value)});
    }
    const Provenance& provenance = report.provenance;
    const std::string by =
        provenance.version.empty()
            ? ""
            : prose(fmt::format(" By regress {}, {}.", provenance.version, provenance.date));
    const std::string text =
        paragraphs({prose(cost_of(report)) + " " + by + "\n", markdown::fenced(provenance.command, "sh"),
                    report.runs > 0 ? markdown::table({"machine", ""}, facts) : ""});
    return is_bug_report ? "### How it was measured\n\n" + text
                         : markdown::folded("How it was measured", text);
}

std::string history_markdown(const HistoryReport& report) {
    std::vector<Cells> changes;
    std::vector<Cells> shared;
    std::vector<Cells> steady;
    for (const Trend* trend : worst_first(report.series)) {
        const std::string name = code(title_of(*trend, report));
        const auto value = [&](double number) { return prose(format_value(number, trend->metric.unit)); };
        if (trend->changes.empty() && !trend->values.empty())
            steady.push_back({name, sparkline(trend->values), value(trend->values.back()),
                              std::to_string(trend->values.size())});
        for (const TrendChange& change : trend->changes) {
            const auto ratio = change.ratio();
            const std::string doubt = prose(doubt_about(*trend, change));
            (change.is_shared ? shared : changes)
                .push_back({name, sparkline(trend->values),
                            change_word(*trend, change) +
                                (ratio ? " " + format_ratio(*ratio, std::nullopt) : "") +
                                (doubt.empty() ? "" : "; " + doubt),
                            value(change.before) + " → " + value(change.after),
                            code(commit_label(change.commit)) + " " + prose(change.subject),
                            change.bisect.empty() ? "" : code(change.bisect)});
        }
    }
    std::vector<std::string> moves;
    moves.reserve(report.shared_moves.size());
    for (const SharedMove& move : report.shared_moves)
        moves.push_back(prose(shared_sentence(move, report)) +
                        (move.bisect.empty() ? "" : " " + code(move.bisect)));
    const Cells titles{"benchmark", "trend", "change", "levels", "first seen at", "to find the commit"};
    return paragraphs({report.recent ? prose(recent_sentence(report)) + "\n" : "", tally_of(report) + "\n",
                       markdown::list(moves), capped_table(titles, changes),
                       markdown::folded(fmt::format("{} that moved with the others", shared.size()),
                                        capped_table(titles, shared)),
                       markdown::folded(fmt::format("{} with no change", steady.size()),
                                        capped_table({"benchmark", "trend", "now", "points"}, steady)),
                       prose_list(report.notes.texts())});
}

std::string markdown_of(const Document& document) {
    const std::string heading = "## " + prose(heading_of(document)) + "\n";
    const Report* report = comparison_in(document);
    if (report == nullptr) return paragraphs({heading, history_markdown(std::get<HistoryReport>(document))});
    const auto* bisect = std::get_if<BisectReport>(&document);
    const bool is_bug_report = bisect != nullptr && !report->gate;
    Cells sides;
    for (std::size_t side = 0; report->sides.size() > 1 && side < std::min(report->sides.size(), most_sides);
         ++side) {
        const std::string end = side == 0 ? ", good" : ", bad";
        sides.push_back(fmt::format("{}{}: {}", letter_of(side), is_bug_report ? end : "",
                                    prose(report->sides[side].description)));
    }
    std::vector<Cells> differences;
    differences.reserve(report->differences.size());
    for (const auto& [what, a, b] : report->differences)
        differences.push_back({code(what), code(a), code(b)});
    const std::string findings = bisect != nullptr ? findings_markdown(*bisect) : "";
    const std::string tally = tally_of(report->rows);
    return paragraphs(
        {heading, prose_list(lead_of(*report)), is_bug_report ? findings : "",
         is_bug_report ? "### The two ends\n" : "", tally.empty() || is_bug_report ? "" : tally + "\n",
         markdown::list(sides), results_markdown(*report), rankings_markdown(*report),
         explanations_markdown(*report), excuses_markdown(*report), is_bug_report ? "" : findings,
         markdown::table({"also different", "A", "B"}, differences), prose_list(remarks_on(*report, false)),
         circumstances_markdown(*report, is_bug_report)});
}

}  // namespace

std::string write_markdown(const Document& document) {
    const auto* bisect = std::get_if<BisectReport>(&document);
    return without_cache_paths(bisect != nullptr ? markdown_of(for_sharing(*bisect)) : markdown_of(document));
}

}  // namespace regress::report
