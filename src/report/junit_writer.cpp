#include <fmt/core.h>

#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "report/explanation_text.hpp"
#include "report/findings.hpp"
#include "report/outline.hpp"
#include "report/sentence.hpp"
#include "report/trend_words.hpp"
#include "report/writers.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

struct JunitCase {
    std::string group;
    std::string name;
    std::string outcome;  // the element: failure, error, skipped, or none for a pass
    std::string type;
    std::string message;
    std::string detail;
};

std::string outcome_of(const Row& row, bool is_gate, bool is_strict) {
    if (!row.waiver.empty()) return "skipped";
    switch (row.verdict.value_or(Verdict::unchanged)) {
        case Verdict::regressed: return "failure";
        case Verdict::failed: return "error";
        case Verdict::inconclusive:
            return is_strict || (is_gate && needs_more_runs(row)) ? "failure" : "skipped";
        case Verdict::removed: return is_gate ? "failure" : "skipped";
        default: return "";
    }
}

// By its last change, unless that is in doubt. With --fail-within, by its recent ones.
JunitCase case_of_trend(const Trend& trend, const HistoryReport& report) {
    JunitCase found{"history", title_of(trend, report), "", "regressed", "no change"};
    for (const TrendChange& change : trend.changes) {
        const Verdict verdict = trend.verdict_of(change);
        if (verdict != Verdict::inconclusive) found.outcome = verdict == Verdict::regressed ? "failure" : "";
        if (verdict == Verdict::inconclusive && found.outcome.empty()) found.outcome = "skipped";
        found.message = change_sentence(trend, change);
        found.detail += fmt::format("{}\n{}\n", found.message, change.bisect);
    }
    if (report.recent)
        found.outcome = std::ranges::any_of(trend.changes, &TrendChange::is_recent) ? "failure" : "";
    return found;
}

std::vector<JunitCase> cases_of_history(const HistoryReport& report) {
    std::vector<JunitCase> cases =
        transformed(report.series, [&](const Trend& trend) { return case_of_trend(trend, report); });
    if (const auto& check = report.recent)
        cases.push_back({"history", "the newest commits",
                         check->verdict == Verdict::unchanged ? "" : "failure",
                         std::string(name_of(check->verdict)), recent_sentence(report)});
    return cases;
}

std::vector<JunitCase> cases_of(const Document& document) {
    if (const auto* history = std::get_if<HistoryReport>(&document)) return cases_of_history(*history);
    std::vector<JunitCase> cases;
    const Report& report = *comparison_in(document);
    const auto* bisect = std::get_if<BisectReport>(&document);
    for (const Row& row : report.rows) {
        const Sentence words = sentence_for(row);
        cases.push_back(
            {row.benchmark.empty() ? "regress" : row.benchmark,
             title_of(row.id) + (row.metric.name == "wall" ? "" : fmt::format(" ({})", row.metric.name)),
             outcome_of(row, report.gate.has_value(),
                        report.is_strict || (bisect != nullptr && !report.gate)),
             words.verdict,
             fmt::format("{}{}{}{}", words.subject, words.verdict.empty() ? "" : " ", words.verdict,
                         words.rest),
             row.error + explanation_text(row, {})});
    }
    for (const CulpritText& words : bisect != nullptr ? culprit_texts(*bisect) : std::vector<CulpritText>()) {
        const Culprit& culprit = *words.culprit;
        const Row& row = culprit.effects.front().confirmation;
        cases.push_back(
            {"culprit", title_of(culprit.candidates.back()), outcome_of(row, false, false), verdict_word(row),
             words.who,
             fmt::format("{}\n{}{}", join(words.details, "\n"),
                         TextStyle().row(row) + explanation_text(row, {}) + contents_text(culprit, {}),
                         culprit.check)});
    }
    return cases;
}

void set_text(pugi::xml_node node, const char* attribute, const std::string& text) {
    node.append_attribute(attribute) = printable(text).c_str();
}

void add_case(pugi::xml_node suite, const JunitCase& each) {
    pugi::xml_node test = suite.append_child("testcase");
    set_text(test, "classname", each.group);
    set_text(test, "name", each.name);
    pugi::xml_node outcome = test.append_child(each.outcome.empty() ? "system-out" : each.outcome.c_str());
    if (!each.outcome.empty()) set_text(outcome, "message", each.message);
    if (each.outcome == "failure" || each.outcome == "error") set_text(outcome, "type", each.type);
    outcome.text() = printable_lines(trim(each.message + "\n" + each.detail)).c_str();
}

}  // namespace

std::string write_junit(const Document& document) {
    const std::vector<JunitCase> cases = cases_of(document);
    std::map<std::string, std::size_t> counts;
    for (const JunitCase& each : cases) ++counts[each.outcome];

    pugi::xml_document xml;
    pugi::xml_node declaration = xml.append_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "UTF-8";
    pugi::xml_node suite = xml;
    for (const char* element : {"testsuites", "testsuite"}) {
        suite = suite.append_child(element);
        suite.append_attribute("name") = "regress";
        suite.append_attribute("tests") = cases.size();
        suite.append_attribute("failures") = counts["failure"];
        suite.append_attribute("errors") = counts["error"];
    }
    suite.append_attribute("skipped") = counts["skipped"];
    for (const JunitCase& each : cases) add_case(suite, each);
    if (const Report* report = comparison_in(document))
        suite.append_child("system-out").text() =
            printable_lines(TextStyle().lines(lead_of(*report)) +
                            TextStyle().lines(remarks_on(*report, true)) + cost_of(*report))
                .c_str();
    std::ostringstream text;
    xml.save(text, "  ");
    return text.str();
}

}  // namespace regress::report
