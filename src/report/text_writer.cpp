#include "report/text_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/sentence.hpp"
#include "results/units.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

constexpr std::size_t most_commits_listed = 10;

std::string paint(const std::string& text, std::optional<Verdict> verdict, Colour colour) {
    static const std::map<Verdict, const char*> codes{{Verdict::regressed, "1;31"},
                                                      {Verdict::failed, "1;31"},
                                                      {Verdict::inconclusive, "33"},
                                                      {Verdict::improved, "32"}};
    if (colour == Colour::off || !verdict || !codes.contains(*verdict)) return text;
    return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(*verdict), text);
}

std::string line(std::string_view text) {
    return printable(text) + "\n";
}

// What follows an error's first line.
std::string quoted_output(const std::string& error) {
    const std::size_t end = error.find('\n');
    return end == std::string::npos ? "" : printable_lines(error.substr(end + 1)) + "\n";
}

// Paragraphs that are empty leave no gap.
std::string paragraphs(std::vector<std::string> parts) {
    std::erase(parts, "");
    return join(parts, "\n");
}

std::string sides_text(const Report& report, const std::vector<std::string>& names) {
    if (report.sides.size() < 2) return "";
    return line(names[0] + report.sides[0].description) + line(names[1] + report.sides[1].description);
}

std::string row_text(const Row& row, Colour colour) {
    const Sentence sentence = sentence_for(row);
    const std::string verdict =
        sentence.verdict.empty() ? "" : " " + paint(sentence.verdict, row.verdict, colour);
    return printable(sentence.subject) + verdict + line(sentence.rest);
}

std::string rows_text(const std::vector<Row>& rows, Colour colour) {
    std::string text;
    std::set<std::string> quoted;
    std::string previous;
    for (const Row& row : rows) {
        // A benchmark that failed did so for all its metrics at once.
        const std::string sentence = row_text(row, colour);
        if (sentence != previous) text += sentence;
        if (quoted.insert(row.error).second) text += quoted_output(row.error);
        previous = sentence;
    }
    return text;
}

std::string tally(const std::vector<Row>& rows) {
    std::map<Verdict, std::size_t> counts;
    for (const Row& row : rows) {
        if (row.verdict) ++counts[*row.verdict];
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [verdict, count] : counts)
        parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
    return rows.size() < 2 || parts.empty() ? "" : line(join(parts, ", ") + ".");
}

std::string caveats(const Report& report) {
    const auto has = [&](Evidence evidence) {
        return std::ranges::any_of(report.rows,
                                   [&](const Row& row) { return row.finding.evidence == evidence; });
    };
    std::string text;
    if (report.interrupted) text += line("Interrupted: this is what was known so far.");
    if (has(Evidence::unpaired))
        text += line(
            "The sides ran at different times (unpaired), so a drift of the machine can look like a change.");
    if (has(Evidence::single))
        text +=
            line("Where a side has a single number there is no interval, and the threshold alone decides.");
    for (const auto& [device, model] : report.device_models)
        text += line(fmt::format("{} is {}.", device, model));
    for (const std::string& note : report.notes) text += line(note);
    return text;
}

std::string footer(const Report& report) {
    const Machine& machine = report.provenance.machine;
    std::string cost = count_of(report.runs, "run");
    if (report.builds > 0) cost += " and " + count_of(report.builds, "build");
    const std::string criteria = report.sides.size() < 2 ? ""
                                                         : fmt::format("; threshold {:g}%, alpha {:g}",
                                                                       100 * report.threshold, report.alpha);
    return caveats(report) +
           line(fmt::format("{} on {} ({}){}.", cost,
                            machine.cpu.empty() ? machine.architecture : machine.cpu,
                            count_of(machine.cores, "core"), criteria)) +
           line("Repeat: " + report.provenance.command);
}

std::string commit_line(const Commit& commit) {
    return fmt::format("{} {}", short_id(commit.id), commit.subject);
}

std::string culprit_text(const Culprit& culprit, Colour colour) {
    std::string text;
    if (culprit.candidates.size() == 1) {
        const Commit& commit = culprit.candidates.front();
        text = line("The culprit is " + commit.id) + line("    " + commit.subject) +
               line(fmt::format("    {}, {}", commit.author, commit.date));
    } else {
        text = line(fmt::format("The culprit is one of {} commits, of which only the last could be measured:",
                                culprit.candidates.size()));
        for (const Commit& commit : culprit.candidates)
            text += line(fmt::format("    {} ({})", commit_line(commit), commit.author));
    }
    text += fmt::format("Against {}, on fresh runs, {}", short_id(culprit.parent.id),
                        row_text(culprit.confirmation, colour));

    constexpr double most_of_it = 0.7;
    const std::string rest =
        culprit.explained < most_of_it ? "; bisect before and after it for the rest" : "";
    return text + line(fmt::format("That explains about {:.0f}% of the change between the ends{}.",
                                   100 * culprit.explained, rest));
}

std::string outcome_text(const BisectReport& report, Colour colour) {
    std::vector<std::string> culprits;
    culprits.reserve(report.culprits.size());
    for (const Culprit& culprit : report.culprits) culprits.push_back(culprit_text(culprit, colour));
    if (!culprits.empty()) return paragraphs(culprits);
    if (report.verdict == Verdict::unchanged)
        return line("The ends do not differ, so no commit is to blame.");
    if (report.verdict == Verdict::failed)
        return line("An end could not be measured, so no commit is blamed.");
    if (!report.suspects) return line("The ends were not shown to differ, so no commit is blamed.");

    const Suspects& suspects = *report.suspects;
    const std::string likeliest =
        suspects.count == 1
            ? "The likeliest is " + commit_line(suspects.last)
            : fmt::format("The likeliest are the {} from {} to {}", count_of(suspects.count, "commit"),
                          short_id(suspects.first.id), short_id(suspects.last.id));
    return line("No commit was confirmed.") + line(fmt::format("{} ({:.0f}%, if one commit is the cause).",
                                                               likeliest, 100 * suspects.probability));
}

std::string skipped_text(const std::vector<SkippedCommit>& skipped) {
    if (skipped.empty()) return "";
    std::string text = line(count_of(skipped.size(), "commit") + " could not be measured:");
    for (std::size_t i = 0; i < std::min(skipped.size(), most_commits_listed); ++i) {
        text += line("    " + split(skipped[i].error, '\n').front());
    }
    return text + (skipped.size() > most_commits_listed ? line("    …") : "");
}

}  // namespace

std::string write_text(const Report& report, Colour colour) {
    return paragraphs({sides_text(report, {"A: ", "B: "}), rows_text(report.rows, colour),
                       tally(report.rows) + footer(report)});
}

std::string write_text(const BisectReport& report, Colour colour) {
    const Report& ends = report.ends;
    return paragraphs(
        {sides_text(ends, {"good: ", "bad:  "}),
         line(fmt::format("Over {}:", count_of(report.commits, "commit"))) + rows_text(ends.rows, colour),
         outcome_text(report, colour), skipped_text(report.skipped), footer(ends)});
}

std::string write_errors(const std::vector<Row>& rows) {
    std::string text;
    std::set<std::string> seen{""};
    for (const Row& row : rows) {
        if (seen.insert(row.error).second) text += fmt::format("regress: {}\n", printable_lines(row.error));
    }
    return text;
}

}  // namespace regress
