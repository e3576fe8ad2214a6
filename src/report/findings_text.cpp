#include "report/findings_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/chart.hpp"
#include "results/units.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

// Indented. JSON has them all.
std::string listed(const std::vector<std::string>& items) {
    constexpr std::size_t at_each_end = 8;
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const bool is_shown = i < at_each_end || i + at_each_end >= items.size();
        if (is_shown || i == at_each_end) text += line("    " + (is_shown ? items[i] : "…"));
    }
    return text;
}

std::string who_text(const Culprit& culprit, std::string_view subject) {
    std::vector<std::string> names;
    names.reserve(culprit.candidates.size());
    for (const Candidate& each : culprit.candidates)
        names.push_back(title_of(each) + (each.commit ? fmt::format(" ({})", each.commit->author) : ""));
    if (culprit.kind == CauseKind::switches) {
        return line(names.size() == 1
                        ? fmt::format("{} is the switch {}", subject, names.front())
                        : fmt::format("{} is these switches together: {}", subject, join(names, " ")));
    }
    const std::string place = culprit.moved_by ? ", in submodule " + culprit.submodule : "";
    if (names.size() > 1) {
        return line(fmt::format("{} is one of {}{}, which could not be told apart:", subject,
                                count_of(names.size(), culprit.kind), place)) +
               listed(names);
    }
    const Candidate& only = culprit.candidates.front();
    const std::string text = line(fmt::format("{} is {}{}", subject, only.id, place));
    return only.commit ? text + listed({only.commit->subject,
                                        fmt::format("{}, {}", only.commit->author, only.commit->date)})
                       : text;
}

std::string culprit_text(const Culprit& culprit, std::string_view subject, Colour colour) {
    std::string text = who_text(culprit, subject);
    if (culprit.moved_by) text += line("It came in with " + title_of(*culprit.moved_by));
    if (!culprit.remark.empty()) text += line(culprit.remark);
    for (const Effect& effect : culprit.effects) {
        text += fmt::format("Against {}, on fresh runs, {}", printable(culprit.parent.label),
                            row_text(effect.confirmation, colour));
        text += line(fmt::format("That explains about {:.0f}% of the change between the ends.",
                                 100 * effect.explained));
    }
    return culprit.check.empty() ? text : text + line("Check: " + culprit.check);
}

std::string about(const Search& search, const BisectReport& report) {
    return report.ends.rows.size() > 1 ? fmt::format(" in {} ({})", title_of(search.id), search.metric.name)
                                       : "";
}

std::string rest_text(const Search& search, const BisectReport& report) {
    const auto is_its = [&](const Effect& effect) {
        return effect.confirmation.id == search.id && effect.confirmation.metric == search.metric;
    };
    const auto explains = [&](const Culprit& culprit) {
        return std::ranges::any_of(culprit.effects, is_its);
    };
    const bool is_rest =
        std::ranges::any_of(report.culprits, explains) || std::ranges::any_of(report.other_changes, explains);
    const std::string rest =
        fmt::format("The {}{}, about {},", is_rest ? "rest" : "change", about(search, report),
                    format_ratio(search.rest_ratio, std::nullopt));
    switch (search.rest) {
        case Rest::none: return "";
        case Rest::offset: return line(rest + " goes the other way, and was not searched.");
        case Rest::creep:
            return line(rest +
                        " is a slow creep: it is spread thinly, and no single step in it was confirmed.");
        case Rest::open: break;
    }
    std::string text = line(rest + " has no confirmed cause.");
    if (const auto& suspects = search.suspects) {
        const std::string who =
            suspects->count == 1
                ? "is " + title_of(suspects->last)
                : fmt::format("are the {} from {} to {}", count_of(suspects->count, report.kind),
                              suspects->first.label, suspects->last.label);
        text += line(fmt::format("The likeliest {} ({:.0f}%, if there is one cause).", who,
                                 100 * suspects->probability));
    }
    return text;
}

std::string chart_of(const Search& search, const BisectReport& report) {
    if (search.chart.size() < 3) return "";
    std::set<std::string> marked;
    for (const Culprit& culprit : report.culprits) {
        const auto is_its = [&](const Effect& effect) { return effect.confirmation.id == search.id; };
        if (culprit.kind != CauseKind::switches && std::ranges::any_of(culprit.effects, is_its))
            marked.insert(culprit.candidates.back().id);
    }
    return line(fmt::format("Measured{}, roughly, against the good end:", about(search, report))) +
           chart_text(search.chart, marked);
}

std::string no_search_text(const BisectReport& report) {
    if (!report.searches.empty()) return "";
    if (report.verdict == Verdict::unchanged) return line("The ends do not differ, so nothing is to blame.");
    return line(report.verdict == Verdict::failed
                    ? "An end could not be measured, so nothing is blamed."
                    : "The ends were not shown to differ, so nothing is blamed.");
}

std::string skipped_text(const BisectReport& report) {
    std::vector<std::string> errors;
    errors.reserve(report.skipped.size());
    for (const Skipped& skipped : report.skipped) errors.push_back(split(skipped.error, '\n').front());
    return errors.empty() ? ""
                          : line(fmt::format("{} could not be measured:", errors.size())) + listed(errors);
}

}  // namespace

std::string findings_text(const BisectReport& report, Colour colour) {
    std::vector<std::string> parts{skipped_text(report)};
    for (const Search& search : report.searches) parts.push_back(chart_of(search, report));
    const std::size_t count = report.culprits.size();
    for (std::size_t i = 0; i < count; ++i) {
        parts.push_back(
            culprit_text(report.culprits[i],
                         count == 1 ? "The culprit" : fmt::format("Culprit {} of {}", i + 1, count), colour));
    }
    for (const Culprit& change : report.other_changes)
        parts.push_back(culprit_text(change, "A change that is not to blame", colour));
    for (const Search& search : report.searches) parts.push_back(rest_text(search, report));
    parts.push_back(no_search_text(report));
    return paragraphs(parts);
}

}  // namespace regress
