#include "report/trend_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/outline.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

std::string commit_with_subject(const std::string& commit, const std::string& subject) {
    return commit_label(commit) + (subject.empty() ? "" : " (" + subject + ")");
}

std::string place_of_change(const Trend& trend, const TrendChange& change) {
    if (change.kind == TrendKind::creep && change.latest < trend.commits.size())
        return fmt::format("from {} to {}", commit_label(change.commit),
                           commit_label(trend.commits[change.latest]));
    return (change.kind == TrendKind::within_commit ? "within " : "at ") +
           commit_with_subject(change.commit, change.subject);
}

// "Regressed: a, b, c and 2 more."
std::string listing(std::string_view label, std::vector<std::string> titles) {
    constexpr std::size_t most = 3;
    if (titles.empty()) return "";
    const std::string rest = titles.size() > most ? fmt::format(" and {} more", titles.size() - most) : "";
    titles.resize(std::min(titles.size(), most));
    return fmt::format(" {}: {}{}.", label, join(titles, ", "), rest);
}

}  // namespace

std::string tally_of(const HistoryReport& report) {
    std::map<std::string_view, std::size_t> counts;
    for (const Trend& trend : report.series) {
        for (const TrendChange& change : trend.changes) {
            if (change.kind == TrendKind::creep) {
                ++counts["creep"];
            } else {
                ++counts[change.kind == TrendKind::unconfirmed ? "unconfirmed jump" : "change"];
            }
        }
    }
    const auto parts =
        transformed(counts, [](const auto& each) { return count_of(each.second, each.first); });
    return fmt::format("{} in {} series{}.", parts.empty() ? "No change found" : join(parts, ", "),
                       report.series.size(),
                       report.threshold > 0 ? fmt::format("; threshold {:g}%", 100 * report.threshold) : "");
}

std::string change_word(const Trend& trend, const TrendChange& change) {
    if (change.kind == TrendKind::within_commit) return "moved";
    if (change.kind == TrendKind::unconfirmed) return "jumped";
    return std::string(name_of(trend.verdict_of(change))) +
           (change.kind == TrendKind::creep ? " gradually" : "");
}

std::string doubt_about(const Trend& trend, const TrendChange& change) {
    std::vector<std::string> doubts;
    if (change.kind == TrendKind::unconfirmed)
        doubts.push_back(fmt::format("{}, not yet confirmed",
                                     trend.is_for_the_worse(change) ? "a regression" : "an improvement"));
    if (change.kind == TrendKind::within_commit)
        doubts.emplace_back("one commit has both levels, so its code is not the cause");
    if (change.is_redefined) doubts.emplace_back("the benchmark's own definition changed there");
    if (change.is_shared) doubts.emplace_back("most series moved there");
    if (!change.remark.empty()) doubts.push_back(change.remark);
    return join(doubts, "; ");
}

std::string change_sentence(const Trend& trend, const TrendChange& change) {
    const auto ratio = change.ratio();
    const std::string doubt = doubt_about(trend, change);
    return fmt::format("{} {}: {}{} → {}{}{}", change_word(trend, change), place_of_change(trend, change),
                       ratio ? format_ratio(*ratio, std::nullopt) + ", " : "",
                       format_value(change.before, trend.metric.unit),
                       format_value(change.after, trend.metric.unit), doubt.empty() ? "" : "; ", doubt);
}

std::string shared_sentence(const SharedMove& move, const HistoryReport& report) {
    const auto is_elsewhere = [&](const Trend& trend) { return trend.platform != move.platform; };
    const bool names_platform = !move.platform.empty() && std::ranges::any_of(report.series, is_elsewhere);
    const bool is_within = move.kind == TrendKind::within_commit;
    return fmt::format("{} of {} series{} moved {} {}{}{}. {}", move.moved, move.measured,
                       names_platform ? " on " + move.platform : "", is_within ? "within" : "at",
                       commit_with_subject(move.commit, move.subject),
                       move.ratios ? fmt::format(": {} to {}", format_ratio(move.ratios->low, std::nullopt),
                                                 format_ratio(move.ratios->high, std::nullopt))
                                   : "",
                       move.kind == TrendKind::unconfirmed ? ", not yet confirmed" : "",
                       is_within ? "One commit has both levels, so the machine changed."
                                 : "When so many move at once, the machine has usually changed. A bisect "
                                   "measures again, and can tell.");
}

bool only_moved_with_others(const Trend& trend) {
    return !trend.changes.empty() && std::ranges::all_of(trend.changes, &TrendChange::is_shared);
}

std::string recent_sentence(const HistoryReport& report) {
    if (!report.recent) return "";
    const RecentCheck& check = *report.recent;
    const std::string newest = check.commits == 1 ? "commit" : count_of(check.commits, "commit");
    if (check.verdict == Verdict::unchanged)
        return fmt::format("No regression shows in the newest {} with results.", newest);
    std::vector<std::string> worse;
    for (const Trend* trend : worst_first(report.series)) {
        if (std::ranges::any_of(trend->changes, &TrendChange::is_recent))
            worse.push_back(title_of(*trend, report));
    }
    return fmt::format("A regression {} in the newest {} with results.{}{}{}{}{}",
                       check.verdict == Verdict::regressed ? "shows" : "cannot be ruled out", newest,
                       listing("Worse", worse), listing("Worse on a new platform", check.new_platform),
                       listing("Too few points", check.too_short), listing("No result there", check.stopped),
                       check.unmeasured.empty()
                           ? ""
                           : fmt::format(" {} has no result; measure it, or give --rev.", check.unmeasured));
}

}  // namespace regress::report
