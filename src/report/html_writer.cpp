// The page draws itself from the JSON report and the words for it. Its scripts only ever set text, never
// markup.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "formats/own_json.hpp"
#include "report/explanation_text.hpp"
#include "report/findings.hpp"
#include "report/heading.hpp"
#include "report/outline.hpp"
#include "report/page/assets.hpp"
#include "report/sharing.hpp"
#include "report/trend_words.hpp"
#include "report/writers.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

std::string html_text(std::string_view text) {
    return join(split(join(split(text, '&'), "&amp;"), '<'), "&lt;");
}

std::string row_sentence(const Row& row) {
    return std::string(trim(TextStyle().row(row)));
}

formats::Json explanation_words(const Row& row) {
    if (!row.explanation) return nullptr;
    formats::Json table = formats::Json::array();
    for (const std::vector<std::string>& cells : function_table(*row.explanation)) table.push_back(cells);
    return {{"sentences", explanation_sentences(row)}, {"table", table}};
}

formats::Json findings_words(const BisectReport& report) {
    formats::Json words{{"culprits", formats::Json::array()},
                        {"charts", formats::Json::array()},
                        {"loose_ends", loose_ends(report)},
                        {"skipped", skipped_in(report)}};
    for (const CulpritText& each : culprit_texts(report)) {
        std::vector<std::string> sentences = each.remarks;
        for (const Effect& effect : each.culprit->effects)
            sentences.push_back(fmt::format("On fresh runs against {}, {}. {}", each.culprit->parent.label,
                                            row_sentence(effect.confirmation), share_sentence(effect)));
        const Culprit& culprit = *each.culprit;
        sentences.push_back(diffstat_sentence(culprit));

        words["culprits"].push_back({{"who", each.who},
                                     {"details", each.details},
                                     {"sentences", sentences},
                                     {"explanation", explanation_words(culprit.effects.front().confirmation)},
                                     {"hunks", hunks_sentence(culprit)},
                                     {"revert", revert_sentence(culprit)}});
    }
    for (const Search& search : report.searches)
        words["charts"].push_back(
            {{"title", chart_title(search, report)}, {"blamed", blamed_in(search, report)}});
    return words;
}

// Its `order` lists the rows or series worst first, and `items` has the words for each.
formats::Json words_for_page(const Document& document) {
    formats::Json words{{"heading", heading_of(document)},
                        {"items", formats::Json::array()},
                        {"order", formats::Json::array()}};
    if (const auto* history = std::get_if<HistoryReport>(&document)) {
        words["tally"] = tally_of(*history);
        words["remarks"] = history->notes.texts();
        words["recent"] = recent_sentence(*history);
        words["shared"] = formats::Json::array();
        for (const SharedMove& move : history->shared_moves)
            words["shared"].push_back(shared_sentence(move, *history));
        for (const Trend* trend : worst_first(history->series))
            words["order"].push_back(trend - history->series.data());
        for (const Trend& trend : history->series) {
            formats::Json sentences = formats::Json::array();
            for (const TrendChange& change : trend.changes)
                sentences.push_back(change_sentence(trend, change));
            words["items"].push_back(
                {{"title", printable(title_of(trend, *history))}, {"sentences", sentences}});
        }
        return words;
    }
    const Report& report = *comparison_in(document);
    words["tally"] = tally_of(report.rows);
    words["remarks"] = remarks_on(report, true);
    words["cost"] = cost_of(report);
    words["machine"] = facts_of(report.provenance.machine);
    for (const Row* row : worst_first(report.rows)) words["order"].push_back(row - report.rows.data());
    for (const Row& row : report.rows)
        words["items"].push_back({{"title", printable(title_of(row.id))},
                                  {"verdict", verdict_word(row)},
                                  {"sentence", row_sentence(row)},
                                  {"explanation", explanation_words(row)}});
    if (const auto* bisect = std::get_if<BisectReport>(&document))
        words["findings"] = findings_words(*bisect);
    return words;
}

std::string page_for(const Document& document) {
    formats::Json data;
    data["words"] = words_for_page(document);
    data["report"] = std::visit([](const auto& report) { return formats::to_json(report); }, document);
    formats::change_texts(data, printable_lines);
    // Without a < nothing can end the element.
    const std::string json =
        join(split(data.dump(-1, ' ', false, formats::Json::error_handler_t::replace), '<'), "\\u003c");
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<main><h1>{0}</h1><pre>{2}</pre></main>
<script type="application/json" id="data">{3}</script>
<script>
'use strict';
{4}</script>
</body>
</html>
)",
                       html_text(printable(heading_of(document))), page_style(),
                       html_text(write_text(document)), json, page_script());
}

}  // namespace

std::string write_html(const Document& document) {
    const auto* bisect = std::get_if<BisectReport>(&document);
    return without_cache_paths(bisect != nullptr ? page_for(for_sharing(*bisect)) : page_for(document));
}

}  // namespace regress::report
