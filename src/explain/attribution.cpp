#include "explain/attribution.hpp"

#include <algorithm>
#include <cmath>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "stats/unpaired_test.hpp"
#include "util/ranges.hpp"

namespace regress::explain {
namespace {

constexpr std::size_t pairs_before_candidates = 3;

// A rough centre with its standard error. It only steers the search, and no verdict rests on it.
struct Rough {
    explicit Rough(const std::vector<double>& values)
        : centre(stats::median(values)),
          error(1.86 * stats::median_distance(values, centre) /
                std::sqrt(static_cast<double>(values.size()))) {}

    [[nodiscard]] bool clearly_exceeds(double least) const {
        return std::abs(centre) > least && std::abs(centre) - 2.5 * error > least / 2;
    }

    double centre;
    double error;
};

double whole_time(const FunctionTable& table) {
    return std::max({stats::median(table.totals(0)), stats::median(table.totals(1)), 1e-300});
}

// A function's change matters from half the row's threshold on, and from a twentieth of the row's change.
double least_change(const AttributionParams& params, double whole) {
    const double change = 1 - std::exp(-std::abs(stats::log_ratio(1, params.ratio)));
    return whole * std::max({params.threshold / 2, change / 20, 1e-6});
}

// The tests work on log ratios. For these values, that is the difference of two times, as a share of the
// whole.
double as_test_value(double time, double whole) {
    return std::exp(std::min(time / whole, stats::log_ratio_limit));
}

// A test ends as soon as it is significant, when its interval can read "0.4 to 5 ms".
bool is_wide(const TestResult& result) {
    if (!result.interval) return true;
    const auto [near, far] =
        std::minmax({std::abs(std::log(result.interval->low)), std::abs(std::log(result.interval->high))});
    return far > 2 * near;
}

FunctionTable::Finding finding_of(const TestResult& result, double whole) {
    FunctionTable::Finding finding;
    if (result.change == Change::up) finding.verdict = FunctionVerdict::regressed;
    if (result.change == Change::down) finding.verdict = FunctionVerdict::improved;
    if (result.change == Change::none) finding.verdict = FunctionVerdict::unchanged;
    if (result.interval && result.interval->low > 0)
        finding.interval = {whole * std::log(result.interval->low), whole * std::log(result.interval->high)};
    return finding;
}

}  // namespace

std::vector<double> Attribution::differences_of(const FunctionTable::Group& group) const {
    std::vector<double> differences = table_.times_of(group, 1);
    std::ranges::transform(differences, table_.times_of(group, 0), differences.begin(), std::minus());
    return differences;
}

void Attribution::add(const Profile& a, const Profile& b, stats::Order order) {
    table_.add(a, 0);
    table_.add(b, 1);
    for (auto& [group, test] : candidates_)
        test.add({as_test_value(table_.times_of(group, 0).back(), scale_),
                  as_test_value(table_.times_of(group, 1).back(), scale_), order});
    if (spread_)
        spread_->second.add({as_test_value(table_.paths().times_of(spread_->first, 0).back(), scale_),
                             as_test_value(table_.paths().times_of(spread_->first, 1).back(), scale_),
                             order});
    if (pairs() <= pairs_before_candidates) {
        scale_ = whole_time(table_);
        least_ = least_change(params_, scale_);
    }
    if (pairs() >= pairs_before_candidates) choose_candidates();
}

stats::TestParams Attribution::test_for(double change) {
    return {.threshold = least_ / scale_,
            .alpha = alpha_.take_next().spend(),
            .margin = least_ / scale_ / 2,
            .expected_effect = 0.4 * std::abs(change) / scale_,
            .worse = change > 0 ? Change::up : Change::down};
}

// What no single function has may lie in many beneath one caller. That is taken off `rest` once it is shown.
// Gives whether its test is open.
bool Attribution::follow_spread(const FunctionTable::Group& changed, std::vector<double>& rest) {
    constexpr std::size_t pairs_before_a_spread = 6;
    const auto differences_in = [&](const FunctionTable::Subtree& subtree) {
        std::vector<double> differences = table_.paths().times_of(subtree, 1);
        std::ranges::transform(differences, table_.paths().times_of(subtree, 0), differences.begin(),
                               std::minus());
        return differences;
    };
    if (spread_ && !std::ranges::includes(spread_->first.left_out, changed)) spread_.reset();
    if (!spread_ && pairs() >= pairs_before_a_spread && Rough(rest).clearly_exceeds(4 * least_)) {
        FunctionTable::Group others = changed;
        for (const auto& [group, test] : candidates_) {
            if (!test.settled() && Rough(differences_of(group)).clearly_exceeds(least_))
                others.insert(group.begin(), group.end());
        }
        const std::optional<FunctionTable::Subtree> subtree = table_.spread_beside(others, least_);
        if (const Rough change(subtree ? differences_in(*subtree) : std::vector{0.0});
            subtree && change.clearly_exceeds(4 * least_))
            spread_.emplace(*subtree, stats::PairedTest(test_for(change.centre), random_.next()));
    }
    if (!spread_) return false;
    const std::vector<double> differences = differences_in(spread_->first);
    if (const Change shown = spread_->second.change(); shown == Change::up || shown == Change::down)
        std::ranges::transform(rest, differences, rest.begin(), std::minus());
    return !spread_->second.settled() && Rough(differences).clearly_exceeds(least_);
}

void Attribution::choose_candidates() {
    constexpr std::size_t pairs_to_narrow = 20;
    constexpr std::size_t pairs_to_give_up = 40;
    constexpr std::size_t most_pairs = 150;
    bool any_is_open = false;
    FunctionTable::Group changed;
    std::vector<double> rest(pairs());
    for (const FunctionTable::Group& group : table_.groups(least_)) {
        const std::vector<double> differences = differences_of(group);
        const Rough change(differences);
        const bool looks_changed = change.clearly_exceeds(least_);
        if (looks_changed && !candidates_.contains(group))
            candidates_.try_emplace(group, test_for(change.centre), random_.next());
        const auto candidate = candidates_.find(group);
        const Change shown = candidate != candidates_.end() ? candidate->second.change() : Change::unknown;
        any_is_open = any_is_open || (looks_changed && !candidate->second.settled());
        if (shown == Change::up || shown == Change::down) {
            changed.insert(group.begin(), group.end());
            any_is_open = any_is_open || (pairs() < pairs_to_narrow && is_wide(candidate->second.result()));
        } else {
            std::ranges::transform(rest, differences, rest.begin(), std::plus());
        }
    }
    any_is_open = follow_spread(changed, rest) || any_is_open;
    const bool any_has_changed =
        !changed.empty() ||
        (spread_ && (spread_->second.change() == Change::up || spread_->second.change() == Change::down));
    const bool is_explained = any_has_changed && !Rough(rest).clearly_exceeds(4 * least_);
    is_settled_ = pairs() >= most_pairs || (!any_is_open && (is_explained || pairs() >= pairs_to_give_up));
}

Explanation Attribution::result(const EditTest& is_edited) const {
    const auto finding_by = [&](const stats::PairedTest& test) {
        return test.runs() > 0 ? finding_of(test.result(), scale_) : FunctionTable::Finding();
    };
    FunctionTable::Verdicts verdicts{[&](const FunctionTable::Group& group) {
        const auto candidate = candidates_.find(group);
        return candidate != candidates_.end() ? finding_by(candidate->second) : FunctionTable::Finding();
    }};
    if (spread_) verdicts.of_spread.emplace(spread_->first, finding_by(spread_->second));
    return table_.explanation(least_, verdicts, is_edited);
}

std::optional<double> Attribution::distorted_ratio() const {
    // A short run may get no sample at all.
    if (contains(table_.totals(0), 0.0) || contains(table_.totals(1), 0.0)) return std::nullopt;
    std::vector<double> logs = table_.totals(0);
    std::ranges::transform(logs, table_.totals(1), logs.begin(), stats::log_ratio);
    const Rough profiled(logs);
    const double plain = stats::log_ratio(1, params_.ratio);
    const auto [low, high] = std::minmax({plain / 2, plain * 2});
    if (profiled.centre + 3 * profiled.error >= low && profiled.centre - 3 * profiled.error <= high)
        return std::nullopt;
    return pairs() > 2 * pairs_before_candidates ? std::optional(std::exp(profiled.centre)) : std::nullopt;
}

Explanation explain_stored(const FunctionTable& table, const AttributionParams& params) {
    constexpr double share_for_a_spread = 0.2;
    const double whole = whole_time(table);
    const double least = least_change(params, whole);
    const auto judge = [&](const auto& times_of, double alpha) {
        const auto values_of = [&](std::size_t side) {
            return transformed(times_of(side), [&](double time) { return as_test_value(time, whole); });
        };
        if (table.totals(0).size() < 2 || table.totals(1).size() < 2) return FunctionTable::Finding();
        return finding_of(stats::unpaired_test(values_of(0), values_of(1), least / whole, alpha,
                                               {.margin = least / whole / 2}),
                          whole);
    };
    // These choices do not look at which side is slower, so they cost no alpha.
    std::vector<FunctionTable::Group> large = table.groups(least);
    std::erase_if(large, [&](const FunctionTable::Group& group) {
        return stats::mean(table.times_of(group, 0)) + stats::mean(table.times_of(group, 1)) <= least;
    });
    const auto large_subtrees =
        static_cast<double>(std::ranges::count_if(table.paths().subtrees_without({}), [&](const auto& each) {
            return each.second.means[0] + each.second.means[1] > least;
        }));

    std::map<FunctionTable::Group, FunctionTable::Finding> findings;
    FunctionTable::Group changed;
    for (const FunctionTable::Group& group : large) {
        findings[group] = judge([&](std::size_t side) { return table.times_of(group, side); },
                                (1 - share_for_a_spread) * params.alpha / static_cast<double>(large.size()));
        if (findings[group].has_changed()) changed.insert(group.begin(), group.end());
    }
    FunctionTable::Verdicts verdicts{[&](const FunctionTable::Group& group) { return findings[group]; }};
    if (const auto spread = table.spread_beside(changed, 4 * least))
        verdicts.of_spread.emplace(
            *spread, judge([&](std::size_t side) { return table.paths().times_of(*spread, side); },
                           share_for_a_spread * params.alpha / large_subtrees));
    return table.explanation(least, verdicts, none_is_edited);
}

}  // namespace regress::explain
