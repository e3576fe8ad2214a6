#include "report/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

// Above zero for the worse.
double harm_of(std::optional<double> ratio, Better better) {
    if (!ratio) return 0;
    const double change = std::log(std::max(*ratio, 1e-300));
    return better == Better::lower ? change : -change;
}

template <typename Item, typename Rank>
std::vector<const Item*> sorted_by(const std::vector<Item>& items, Rank rank) {
    std::vector<const Item*> order = transformed(items, [](const Item& item) { return &item; });
    std::ranges::stable_sort(order, {}, [&](const Item* item) { return rank(*item); });
    return order;
}

std::string thresholds_of(const Report& report) {
    std::vector<double> thresholds;
    for (const Row& row : report.rows) {
        if (row.threshold) thresholds.push_back(*row.threshold);
    }
    if (thresholds.empty()) thresholds.push_back(report.threshold);
    const auto [least, most] = std::ranges::minmax(thresholds);
    return least == most ? fmt::format("threshold {:.4g}%", 100 * least)
                         : fmt::format("thresholds {:.4g}% to {:.4g}%", 100 * least, 100 * most);
}

}  // namespace

const Report* comparison_in(const Document& document) {
    if (const auto* bisect = std::get_if<BisectReport>(&document)) return &bisect->ends;
    return std::get_if<Report>(&document);
}

std::vector<std::string> lead_of(const Report& report) {
    std::vector<std::string> lead = report.gate.value_or(Gate()).rule_changes;
    append(lead, report.cautions);
    return lead;
}

std::string gate_caveat(const Report& report) {
    if (!passes(report)) return "";
    const auto open = std::ranges::count(report.rows, "inconclusive", verdict_word);
    const std::optional<double> missed = could_miss(report);
    return (open > 0 ? fmt::format(", with {} inconclusive", open) : "") +
           (missed ? ", and could have missed a slowdown of up to " + format_percent(*missed) : "");
}

std::vector<const Row*> worst_first(const std::vector<Row>& rows) {
    return sorted_by(rows, [](const Row& row) {
        // By Verdict. What has vanished matters more than what stayed, and what is waived less than what is
        // open.
        constexpr std::array ranks{0, 1, 3, 5, 7, 6, 2};
        const int rank = row.waiver.empty()
                             ? ranks.at(static_cast<std::size_t>(row.verdict.value_or(Verdict::unchanged)))
                             : 4;
        const double harm = row.verdict == Verdict::regressed && !row.result.ratio
                                ? HUGE_VAL
                                : harm_of(row.result.ratio, row.metric.better);
        return std::pair(rank, row.verdict == Verdict::unchanged ? 0 : -harm);
    });
}

std::vector<const Trend*> worst_first(const std::vector<Trend>& series) {
    return sorted_by(series, [](const Trend& trend) {
        return std::pair(
            trend.changes.empty(),
            trend.changes.empty() ? 0 : -harm_of(trend.changes.back().ratio(), trend.metric.better));
    });
}

FoldedRows fold(const std::vector<Row>& rows) {
    constexpr std::ptrdiff_t most_unchanged = 3;
    constexpr std::ptrdiff_t most_inconclusive = 10;
    constexpr std::size_t worst_inconclusive = 5;
    const bool folds_unchanged = std::ranges::count(rows, Verdict::unchanged, &Row::verdict) > most_unchanged;
    const bool folds_inconclusive =
        std::ranges::count(rows, Verdict::inconclusive, &Row::verdict) > most_inconclusive;
    FoldedRows folded;
    std::size_t inconclusive = 0;
    for (const Row* row : worst_first(rows)) {
        const bool says_little =
            row->verdict == Verdict::inconclusive && !row->result.looks_regressed && row->waiver.empty();
        if (folds_unchanged && row->verdict == Verdict::unchanged) {
            folded.unchanged.push_back(row);
        } else if (folds_inconclusive && says_little && ++inconclusive > worst_inconclusive) {
            folded.inconclusive.push_back(row);
        } else {
            folded.shown.push_back(row);
        }
    }
    return folded;
}

std::string verdict_word(const Row& row) {
    if (!row.waiver.empty()) return "waived";
    return row.verdict ? std::string(name_of(*row.verdict)) : "";
}

std::string tally_of(const std::vector<Row>& rows) {
    std::vector<std::pair<std::string, std::size_t>> counts;
    for (const Row* row : worst_first(rows)) {
        if (!row->verdict) continue;
        if (counts.empty() || counts.back().first != verdict_word(*row))
            counts.emplace_back(verdict_word(*row), 0);
        ++counts.back().second;
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [word, count] : counts) parts.push_back(fmt::format("{} {}", count, word));
    return parts.empty() ? "" : join(parts, ", ") + ".";
}

std::vector<std::string> remarks_on(const Report& report, bool with_details) {
    std::vector<std::string> remarks;
    for (const GeometricMean& mean : geometric_means(report.rows)) {
        if (!report.is_suite || mean.count < 2 || report.sides.size() > 2) continue;
        remarks.push_back(fmt::format("Geometric mean of {} ({}, {} is better): {}.", mean.count, mean.metric,
                                      name_of(mean.better), format_ratio(mean.ratio, std::nullopt)));
    }
    const auto has = [&](Evidence evidence) {
        return std::ranges::any_of(report.rows,
                                   [&](const Row& row) { return row.result.evidence == evidence; });
    };
    if (report.sides.size() > 2)
        remarks.emplace_back(
            "Each side was tested against A. The order of the others is by their estimates alone.");
    if (report.interrupted) remarks.emplace_back("Interrupted: this is what was known so far.");
    if (has(Evidence::unpaired))
        remarks.emplace_back(
            "The sides ran at different times (unpaired), so a drift of the machine can look like a change.");
    if (has(Evidence::single))
        remarks.emplace_back(
            "Where a side has a single number, the interval is from the uncertainty that its harness states. "
            "Without that, the threshold alone decides.");
    for (const auto& [device, model] : report.device_models)
        remarks.push_back(fmt::format("{} is {}.", device, model));
    append(remarks, with_details ? report.notes.texts() : report.notes.texts(Note::Weight::advice));
    return remarks;
}

std::string cost_of(const Report& report) {
    const Machine& machine = report.provenance.machine;
    const std::string parameters =
        report.alpha > 0 ? fmt::format("; {}, alpha {:g}", thresholds_of(report), report.alpha) : "";
    if (report.is_from_files()) return "From stored results" + parameters + ".";
    std::string cost = count_of(report.runs, "run");
    if (report.builds > 0) cost += " and " + count_of(report.builds, "build");
    if (machine.cores > 0)
        cost += fmt::format(" on {} ({})", machine.cpu.empty() ? machine.architecture : machine.cpu,
                            count_of(machine.cores, "core"));
    return cost + parameters + ".";
}

std::string title_of(const Trend& trend, const HistoryReport& report) {
    std::string title = title_of(trend.id);
    if (trend.metric.name != "wall" && trend.metric.name != "value")
        title += fmt::format(" ({})", trend.metric.name);
    const auto is_elsewhere = [&](const Trend& other) { return other.platform != trend.platform; };
    return !trend.platform.empty() && std::ranges::any_of(report.series, is_elsewhere)
               ? title + " on " + trend.platform
               : title;
}

std::string commit_label(const std::string& commit) {
    constexpr std::size_t sha1_digits = 40;
    constexpr std::size_t sha256_digits = 64;
    return (commit.size() == sha1_digits || commit.size() == sha256_digits) &&
                   commit.find_first_not_of("0123456789abcdef") == std::string::npos
               ? short_id(commit)
               : commit;
}

}  // namespace regress::report
