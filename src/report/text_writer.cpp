#include "report/text_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/findings_text.hpp"
#include "results/units.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

// What follows an error's first line.
std::string quoted_output(const std::string& error) {
    const std::size_t end = error.find('\n');
    return end == std::string::npos ? "" : printable_lines(error.substr(end + 1)) + "\n";
}

std::string sides_text(const Report& report, const std::vector<std::string>& names) {
    if (report.sides.size() < 2) return "";
    return line(names[0] + report.sides[0].description) + line(names[1] + report.sides[1].description);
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

std::string means_text(const Report& report) {
    std::string text;
    for (const GeometricMean& mean : geometric_means(report.rows)) {
        if (!report.is_suite || mean.count < 2) continue;
        text += line(fmt::format("Geometric mean of {} ({}, {} is better): {}.", mean.count, mean.metric,
                                 name_of(mean.better), format_ratio(mean.ratio, std::nullopt)));
    }
    return text;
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
    if (report.is_suite && report.runs == 0 && report.builds == 0)
        return caveats(report) + line("From stored results" + criteria + ".");
    return caveats(report) +
           line(fmt::format("{} on {} ({}){}.", cost,
                            machine.cpu.empty() ? machine.architecture : machine.cpu,
                            count_of(machine.cores, "core"), criteria)) +
           line("Repeat: " + report.provenance.command);
}

}  // namespace

std::string write_text(const Report& report, Colour colour) {
    return paragraphs({sides_text(report, {"A: ", "B: "}), rows_text(report.rows, colour),
                       tally(report.rows) + means_text(report) + footer(report)});
}

std::string write_text(const BisectReport& report, Colour colour) {
    const Report& ends = report.ends;
    return paragraphs(
        {sides_text(ends, {"good: ", "bad:  "}),
         line(fmt::format("Over {}:", count_of(report.searched, report.kind))) + rows_text(ends.rows, colour),
         findings_text(report, colour), footer(ends)});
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
