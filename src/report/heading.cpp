#include "report/heading.hpp"

#include <fmt/core.h>

#include "report/explanation_text.hpp"
#include "report/findings.hpp"
#include "report/outline.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

constexpr std::size_t longest_part = 72;

// "./bench 12% slower, in parse"
std::string effect_phrase(const Row& row) {
    const bool is_worse = row.verdict != Verdict::improved;
    const bool is_time = row.metric.unit == "s";
    std::string subject = shorten(title_of(row.id), longest_part);
    if (row.metric.name != "wall") subject += fmt::format(" ({})", row.metric.name);
    std::string size;
    if (const double ratio = row.result.ratio.value_or(0); ratio > 0 && !row.result.some_runs_only)
        size = ratio >= 2 || ratio <= 0.5 ? format_value(std::max(ratio, 1 / ratio), "") + " times "
                                          : format_percent(std::abs(ratio - 1)) + " ";
    const char* of_time = is_worse ? "slower" : "faster";
    const char* of_others = is_worse ? "worse" : "better";
    const std::string function = leading_function(row);
    return fmt::format("{} {}{}{}", subject, size, is_time ? of_time : of_others,
                       function.empty() ? "" : ", in " + function);
}

std::string finding_in(const BisectReport& report) {
    if (report.culprits.empty()) return "";
    const Culprit& culprit = report.culprits.front();
    const Candidate& last = culprit.candidates.back();
    std::string cause =
        last.commit ? fmt::format("“{}” ({})", shorten(last.commit->subject, longest_part), last.label)
                    : last.label;
    if (culprit.kind == CauseKind::commit && !culprit.packages.empty())
        cause += fmt::format(", {} {},", culprit.repository.empty() ? "through" : "in",
                             label_of(culprit.packages.front()));
    if (culprit.candidates.size() > 1)
        cause = fmt::format("{} {} up to {}", culprit.kind == CauseKind::switches ? "A set of" : "One of",
                            count_of_candidates(culprit), cause);
    if (culprit.packages.size() > 1)
        cause += ", with " + count_of(culprit.packages.size() - 1, "other package") + ",";
    return fmt::format(
        "{} makes {}{}", cause, effect_phrase(culprit.effects.front().confirmation),
        report.culprits.size() > 1 ? fmt::format(" (1 of {} culprits)", report.culprits.size()) : "");
}

std::string finding_in(const Report& report) {
    const std::vector<const Row*> rows = worst_first(report.rows);
    if (rows.empty() || rows.front()->verdict != Verdict::regressed || !rows.front()->waiver.empty())
        return "";
    const auto others = std::ranges::count(report.rows, "regressed", verdict_word) - 1;
    return fmt::format("{} makes {}{}", report.gate ? "The change" : letter_of(rows.front()->side),
                       effect_phrase(*rows.front()), others > 0 ? fmt::format(" (and {} more)", others) : "");
}

}  // namespace

std::string heading_of(const Document& document) {
    const Report* report = comparison_in(document);
    if (report == nullptr) return "Benchmark history";
    const auto* bisect = std::get_if<BisectReport>(&document);
    std::string finding = bisect != nullptr ? finding_in(*bisect) : "";
    if (finding.empty() && (bisect == nullptr || report->gate)) finding = finding_in(*report);
    if (report->gate)
        return fmt::format("Performance gate: {}{}{}", passes(*report) ? "passed" : "failed",
                           gate_caveat(*report), finding.empty() ? "" : ". " + finding);
    if (!finding.empty()) return finding;
    if (bisect != nullptr) return fmt::format("Bisect: {}", name_of(bisect->verdict));
    const auto verdict = verdict_of(*report);
    return verdict ? fmt::format("Benchmarks: {}", name_of(*verdict)) : "Benchmarks";
}

}  // namespace regress::report
