#include "report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/chart.hpp"
#include "report/explanation_text.hpp"
#include "report/sentence.hpp"
#include "results/units.hpp"
#include "shell/words.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

// JSON has them all.
std::vector<std::string> first_and_last(std::vector<std::string> items) {
    constexpr std::ptrdiff_t at_each_end = 8;
    if (std::ssize(items) > 2 * at_each_end)
        *items.erase(items.begin() + at_each_end, items.end() - at_each_end - 1) = "…";
    return items;
}

std::string revert_command(const Culprit& culprit) {
    return culprit.revert && culprit.revert->comparison ? "git apply " + shell::quote(culprit.revert->file)
                                                        : "";
}

std::vector<std::string> build_sentences(const Culprit& culprit) {
    std::vector<std::string> sentences;
    if (!culprit.builds[0].empty()) sentences.push_back("Build before: " + culprit.builds[0]);
    if (!culprit.builds[1].empty()) sentences.push_back("Build after:  " + culprit.builds[1]);
    return sentences;
}

std::string packages_sentence(const Culprit& culprit) {
    const std::string place = culprit.pinned_in.empty() ? "" : " in " + culprit.pinned_in;
    if (culprit.packages.empty()) return place.empty() ? "" : fmt::format("It is pinned{}.", place);
    const char* what =
        culprit.kind == CauseKind::package ? "That is the step of" : "The cause is the step of";
    const PackageChange& first = culprit.packages.front();
    if (first.from.empty() || first.to.empty())
        what = culprit.kind == CauseKind::package ? "That is" : "The cause is";
    if (!culprit.repository.empty()) what = "It is a part of the step of";
    std::string sentence = fmt::format("{} {}{}.", what, phrase_for(first), place);
    if (culprit.packages.size() == 1) return sentence;
    return fmt::format(
        "{} It could not be solved or run apart from {}, so the cause may lie there too.", sentence,
        join(first_and_last(transformed(std::span(culprit.packages).subspan(1), phrase_for)), ", "));
}

CulpritText culprit_words(const Culprit& culprit, std::string_view subject) {
    CulpritText words{&culprit};
    if (culprit.moved_by) words.remarks.push_back("It came in with " + title_of(*culprit.moved_by));
    if (!culprit.remark.empty()) words.remarks.push_back(culprit.remark);
    std::vector<std::string> names = transformed(culprit.candidates, [](const Candidate& each) {
        return title_of(each) + (each.commit ? fmt::format(" ({})", each.commit->author) : "");
    });
    std::string place = culprit.submodule.empty() ? "" : ", in submodule " + culprit.submodule;
    if (!culprit.repository.empty()) place = ", in " + culprit.repository;
    if (const std::string packages = packages_sentence(culprit); !packages.empty())
        words.remarks.insert(words.remarks.begin(), packages);
    if (culprit.kind == CauseKind::switches) {
        words.who = names.size() == 1
                        ? fmt::format("{} is the switch {}", subject, names.front())
                        : fmt::format("{} is these switches together: {}", subject, join(names, " "));
    } else if (names.size() > 1) {
        words.who = fmt::format("{} is one of {}{}, which could not be told apart:", subject,
                                count_of_candidates(culprit), place);
        words.details = first_and_last(names);
    } else {
        const Candidate& only = culprit.candidates.front();
        words.who = fmt::format("{} is {}{}", subject, only.id, place);
        if (only.commit)
            words.details = {only.commit->subject,
                             fmt::format("{}, {}", only.commit->author, only.commit->date)};
    }
    return words;
}

std::string about(const Search& search, const BisectReport& report) {
    return report.ends.rows.size() > 1 ? fmt::format(" in {} ({})", title_of(search.id), search.metric.name)
                                       : "";
}

bool explains(const Culprit& culprit, const Search& search) {
    return std::ranges::any_of(culprit.effects, [&](const Effect& effect) {
        return is_of(effect.confirmation, search.id, search.metric);
    });
}

std::vector<std::string> residual_sentences(const Search& search, const BisectReport& report) {
    const auto is_its = [&](const Culprit& culprit) { return explains(culprit, search); };
    const bool has_culprit =
        std::ranges::any_of(report.culprits, is_its) || std::ranges::any_of(report.other_changes, is_its);
    const std::string residual =
        fmt::format("The {}{}, about {},", has_culprit ? "rest" : "change", about(search, report),
                    format_ratio(search.residual_ratio, std::nullopt));
    switch (search.residual) {
        case Residual::none: return {};
        case Residual::offset: return {residual + " goes the other way, and was not searched."};
        case Residual::gradual:
            return {residual +
                    " is a slow creep: it is spread thinly, and no single step in it was confirmed."};
        case Residual::open: break;
    }
    std::vector<std::string> sentences{residual + " has no confirmed cause."};
    if (const auto& suspects = search.suspects) {
        const std::string who =
            suspects->count == 1
                ? "is " + title_of(suspects->last)
                : fmt::format("are the {} from {} to {}", count_of(suspects->count, report.kind),
                              suspects->first.label, suspects->last.label);
        sentences.push_back(fmt::format("The likeliest {} ({:.0f}%, if there is one cause).", who,
                                        100 * suspects->probability));
    }
    return sentences;
}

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

std::vector<CulpritText> culprit_texts(const BisectReport& report) {
    std::vector<CulpritText> all;
    const std::size_t count = report.culprits.size();
    all.reserve(count + report.other_changes.size());
    for (const Culprit& culprit : report.culprits)
        all.push_back(culprit_words(
            culprit, count == 1 ? "The culprit" : fmt::format("Culprit {} of {}", all.size() + 1, count)));
    for (const Culprit& change : report.other_changes)
        all.push_back(culprit_words(change, "A change that is not to blame"));
    for (const Culprit& change : report.unchecked)
        all.push_back(culprit_words(change, "An unchecked change, which may be only code layout,"));
    return all;
}

std::string count_of_candidates(const Culprit& culprit) {
    const std::size_t count = culprit.candidates.size();
    return culprit.kind == CauseKind::package ? count_of(count, "release") : count_of(count, culprit.kind);
}

std::string share_sentence(const Effect& effect) {
    constexpr double more_than_all = 1.05;
    if (effect.explained > more_than_all)
        return "That is more than the change between the ends, since something else went the other way.";
    return effect.explained == 0 ? ""
                                 : fmt::format("That explains about {:.0f}% of the change between the ends.",
                                               100 * effect.explained);
}

std::string diffstat_sentence(const Culprit& culprit) {
    constexpr std::size_t most_named = 4;
    std::vector<FileStat> files = culprit.diffstat;
    if (files.empty()) return "";
    std::ranges::stable_sort(files, std::greater(),
                             [](const FileStat& each) { return each.added + each.removed; });
    FileStat others{count_of(files.size() - std::min(files.size(), most_named), "other file")};
    for (; files.size() > most_named; files.pop_back()) {
        others.added += files.back().added;
        others.removed += files.back().removed;
    }
    if (culprit.diffstat.size() > most_named) files.push_back(others);
    const auto describe = [](const FileStat& each) {
        return fmt::format("{} (+{} −{})", each.file, each.added, each.removed);
    };
    return fmt::format("It changes {}.", join(transformed(files, describe), ", "));
}

std::string hunks_sentence(const Culprit& culprit) {
    if (culprit.hunks.empty()) return "";
    return fmt::format("Of its {}, {}:", count_of(culprit.hunks_searched, "hunk"),
                       culprit.hunks.size() == 1
                           ? "this one makes the change"
                           : fmt::format("these {} make the change", culprit.hunks.size()));
}

std::string revert_sentence(const Culprit& culprit) {
    if (!culprit.revert) return "";
    const Revert& revert = *culprit.revert;
    if (!revert.applies)
        return "A revert no longer applies at the bad end. The patch against the culprit itself is " +
               revert.file;
    if (!revert.comparison)
        return fmt::format("A revert applies at the bad end, but {}. The patch is {}",
                           split(revert.error, '\n').front(), revert.file);
    const Sentence words = sentence_for(*revert.comparison);
    return fmt::format("With a revert at the bad end, {} {}{}", words.subject, words.verdict, words.rest);
}

std::vector<std::string> loose_ends(const BisectReport& report) {
    std::vector<std::string> sentences;
    for (const Search& search : report.searches) append(sentences, residual_sentences(search, report));
    if (!report.searches.empty() || !report.culprits.empty() || report.ends.gate) return sentences;
    if (report.verdict == Verdict::unchanged) return {"The ends do not differ, so nothing is to blame."};
    return {report.verdict == Verdict::failed ? "An end could not be measured, so nothing is blamed."
                                              : "The ends were not shown to differ, so nothing is blamed."};
}

std::vector<std::string> skipped_in(const BisectReport& report) {
    return first_and_last(transformed(
        report.skipped, [](const Skipped& skipped) { return split(skipped.error, '\n').front(); }));
}

std::string chart_title(const Search& search, const BisectReport& report) {
    return fmt::format("Measured{} against the good end, with two standard errors", about(search, report));
}

std::set<std::string> blamed_in(const Search& search, const BisectReport& report) {
    std::set<std::string> ids;
    for (const Culprit& culprit : report.culprits) {
        if (culprit.kind != CauseKind::switches && explains(culprit, search))
            ids.insert(culprit.candidates.back().id);
    }
    return ids;
}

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
