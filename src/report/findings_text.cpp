#include "report/findings_text.hpp"

#include <fmt/core.h>

#include "report/chart.hpp"
#include "report/explanation_text.hpp"
#include "report/findings.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

std::string culprit_text(const CulpritText& words, const TextStyle& style) {
    const Culprit& culprit = *words.culprit;
    std::string text =
        style.line(words.who) + style.lines(words.details, "    ") + style.lines(words.remarks);
    for (const Effect& effect : culprit.effects) {
        const std::string& parent = culprit.parent.label;
        text += style.row(effect.confirmation, parent.empty()
                                                   ? "On fresh runs, "
                                                   : fmt::format("Against {}, on fresh runs, ", parent)) +
                style.line(share_sentence(effect)) + explanation_text(effect.confirmation, style);
    }
    return text + contents_text(culprit, style) + style.command("Check: ", culprit.check);
}

}  // namespace

std::string contents_text(const Culprit& culprit, const TextStyle& style) {
    std::string text = style.line(diffstat_sentence(culprit)) + style.line(hunks_sentence(culprit));
    for (const Hunk& hunk : culprit.hunks)
        text += style.line(fmt::format("  {}:{}", hunk.file, hunk.line)) +
                indent(printable_lines(trim(hunk.patch)), "    ");
    // A path that is broken over lines could not be copied.
    return text + style.line(revert_sentence(culprit)) + style.command("Revert: ", revert_command(culprit)) +
           TextStyle().lines(build_sentences(culprit));
}

std::string findings_text(const BisectReport& report, const TextStyle& style) {
    std::vector<std::string> parts;
    if (!report.skipped.empty()) {
        constexpr std::size_t most_lines = 5;
        std::vector<std::string> output = split(report.skipped.front().error, '\n');
        output.erase(output.begin(),
                     output.end() - static_cast<std::ptrdiff_t>(std::min(output.size() - 1, most_lines)));
        for (std::string& line : output) std::ranges::replace(line, '\t', ' ');
        parts.push_back(style.line(fmt::format("{} could not be measured:", report.skipped.size())) +
                        style.lines(skipped_in(report), "    ") +
                        (output.empty() ? "" : style.line("The first of them ended:") + style.lines(output)));
    }
    for (const Search& search : report.searches) {
        if (search.chart.size() > 2)
            parts.push_back(style.line(chart_title(search, report) + ":") +
                            chart_text(search.chart, blamed_in(search, report), style.width));
    }
    for (const CulpritText& words : culprit_texts(report)) parts.push_back(culprit_text(words, style));
    parts.push_back(style.lines(loose_ends(report)));
    return paragraphs(parts);
}

}  // namespace regress::report
