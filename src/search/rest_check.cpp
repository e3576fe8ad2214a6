#include "search/rest_check.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "search/offset_posterior.hpp"
#include "stats/random.hpp"

namespace regress::search {
namespace {

constexpr double unlikely = 0.03;

// An end and its neighbour.
struct Flank {
    PointPair points;
    OffsetPosterior offset;
    bool has_run = false;
};

class Flanks {
public:
    Flanks(const RestCheck& check, double prior_odds, RunLog& log)
        : log_(&log), prior_odds_(prior_odds), random_(check.seed) {
        for (const PointPair points :
             {PointPair{check.ends.b, check.cause.b}, {check.ends.a, check.cause.a}}) {
            if (points.a == points.b) continue;
            flanks_.push_back({points, OffsetPosterior(log, {.heights = {{points.a, 0}, {points.b, 0}},
                                                             .free = {points.a},
                                                             .unit = check.unit,
                                                             .first = check.first})});
        }
    }

    [[nodiscard]] const std::vector<Flank>& all() const { return flanks_; }

    [[nodiscard]] double odds_beyond(double size) const {
        double odds = 0;
        for (const Flank& flank : flanks_) odds += prior_odds_ * flank.offset.odds_beyond(size);
        return odds;
    }

    // The largest size of a flank's offset at this quantile, or at the opposite one.
    [[nodiscard]] double largest(double share) const {
        double size = 0;
        for (const Flank& flank : flanks_)
            size = std::max({size, flank.offset.quantile(share), -flank.offset.quantile(1 - share)});
        return size;
    }

    // The neighbours have just been run, so each end goes alone at first. After that a coin orders the two,
    // since many machines alternate between two speeds.
    void measure(double least) {
        log_->oracle().show({.phase = SearchProgress::Phase::measuring_residual, .pairs_left = 2});
        Flank& flank = *std::ranges::max_element(flanks_, {}, [&](const Flank& each) {
            return each.has_run ? each.offset.odds_beyond(least) : HUGE_VAL;
        });
        const bool has_run = std::exchange(flank.has_run, true);
        const PointPair order = has_run && random_.coin() ? flank.points.reversed() : flank.points;
        log_->run(order.a);
        if (has_run) log_->run(order.b);
        for (Flank& each : flanks_) each.offset.catch_up();
    }

private:
    RunLog* log_;
    double prior_odds_;
    stats::Random random_;
    std::vector<Flank> flanks_;
};

}  // namespace

Rest check_rest(const RestCheck& check, RunLog& log) {
    const double size = std::abs(check.step);
    const double least = check.least + check.unit;
    const double minor = std::max(least, std::min(size / 4, 0.15));
    const double major = std::max(least, 0.6 * size);
    const bool is_expected = std::abs(check.step_of_ends - check.step) > std::max(minor, major / 2);
    // The more runs the search took, the more the noise could hide.
    constexpr std::size_t runs_of_a_calm_search = 55;
    const std::size_t before = log.all().size();
    Flanks flanks(check, (is_expected ? 1 : 0.1) * (before > runs_of_a_calm_search ? 10 : 1), log);

    const auto is_ruled_out = [&] {
        return flanks.odds_beyond(minor) < unlikely && flanks.largest(0.5) < least;
    };
    const auto is_minor = [&] {
        return flanks.odds_beyond(major) < unlikely && flanks.odds_beyond(least) < 1;
    };
    const auto wants_more = [&](std::size_t runs) {
        constexpr std::size_t runs_to_be_evident = 8;
        if (runs >= runs_to_be_evident && flanks.odds_beyond(least) > 100) return false;
        if (runs < before / 3) return !is_ruled_out();
        return runs < before && !is_minor();
    };
    while (!flanks.all().empty() && wants_more(log.all().size() - before)) flanks.measure(least);

    Rest rest{.is_minor = is_minor(), .adds_to_the_step = true};
    for (const Flank& flank : flanks.all()) {
        const double sign = flank.points.a == check.ends.b ? 1 : -1;
        const auto [low, high] =
            std::minmax({sign * flank.offset.quantile(0.025), sign * flank.offset.quantile(0.975)});
        rest.size += sign * flank.offset.quantile(0.5);
        rest.error = std::hypot(rest.error, (high - low) / 2);
        rest.adds_to_the_step = rest.adds_to_the_step && (check.step > 0 ? -low : high) < major &&
                                sign * flank.offset.quantile(0.5) * std::copysign(1, check.step) > -minor;
    }
    constexpr double growth = 1.1;
    for (double bound = least; bound < size && flanks.odds_beyond(bound) > unlikely;)
        rest.overlooked = bound *= growth;
    // The odds lean on a rest being rare, which a bound must not.
    if (const double bound = flanks.largest(0.95); bound > 1.5 * least)
        rest.overlooked = std::max(rest.overlooked, std::min(bound, size));
    if (rest.is_minor) rest.error = std::max(rest.overlooked, least);
    return rest;
}

}  // namespace regress::search
