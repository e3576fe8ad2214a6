#include "stats/paired_test.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/log_ratio.hpp"

namespace regress {
namespace {

// The part of the false alarms that goes to the tail bets. Both parts are split between the two directions.
constexpr double tail_share = 0.1;

// Before calling it a day, look long enough to have met a stall that hits this share of runs.
constexpr double stall_share = 0.2;

// With no threshold at all, exact ties could never be shown to lie inside it.
constexpr double least_threshold = 1e-10;

// The last level in [low, high] at which `holds` is true, for a test that turns false once.
template <typename Test>
double last_where(double low, double high, Test holds) {
    while (high - low > log_ratio_epsilon) {
        const double middle = (low + high) / 2;
        (holds(middle) ? low : high) = middle;
    }
    return low;
}

}  // namespace

PairedTest::Direction::Direction(double threshold_level, double margin_level, double aim)
    : threshold(std::max(threshold_level, least_threshold)),
      margin(margin_level),
      past_margin(aim),
      past_threshold(aim),
      short_of_threshold(aim),
      stalls(2 * threshold) {}

void PairedTest::Direction::add(double log_ratio, double noise) {
    past_margin.add(log_ratio - margin, noise);
    past_threshold.add(log_ratio - threshold, noise);
    short_of_threshold.add(threshold - log_ratio, noise);
    // Counted from the threshold, so that a small shift of every run is not taken for stalls.
    stalls.add(log_ratio - threshold, noise);
}

PairedTest::PairedTest(const Criteria& criteria, std::uint64_t seed)
    : criteria_(criteria),
      aim_(criteria.aim > 0 ? criteria.aim : std::log1p(criteria.threshold)),
      bound_goal_(2 / criteria.alpha),
      shift_goal_(bound_goal_ / (1 - tail_share)),
      tail_goal_(bound_goal_ / tail_share),
      dither_(seed),
      noise_(aim_),
      up_(log_band(criteria.threshold).high, log_band(criteria.margin).high, aim_),
      down_(-log_band(criteria.threshold).low, -log_band(criteria.margin).low, aim_) {}

void PairedTest::add(double a, double b) {
    if (a == b && dither_.tick() == 0) unshaken_ties_[pairs()] = a;
    bet_on(dither_.log_ratio_of(a, b));
    // Bets that flatten out within a tick would follow the commonest reading, and understate a change.
    constexpr double ticks_in_reach = 1.5;
    if (a + b > 0) least_noise_ = ticks_in_reach * std::min(dither_.tick() / std::max(a, b), 0.5);
    if (dither_.tick() > 0 && !unshaken_ties_.empty()) shake_early_ties();
}

void PairedTest::bet_on(double log_ratio) {
    const Pair pair{log_ratio, std::max(noise_.value(), least_noise_)};
    up_.add(pair.log_ratio, pair.noise);
    down_.add(-pair.log_ratio, pair.noise);
    noise_.add(pair.log_ratio);
    pairs_.push_back(pair);
}

// They were taken for exact equality, which would go a long way towards "unchanged", but were a coarse clock.
void PairedTest::shake_early_ties() {
    std::vector<Pair> earlier = std::exchange(pairs_, {});
    for (const auto& [place, reading] : std::exchange(unshaken_ties_, {})) {
        earlier[place].log_ratio = dither_.log_ratio_of(reading, reading);
    }
    noise_ = NoiseScale(aim_);
    up_ = Direction(up_.threshold, up_.margin, aim_);
    down_ = Direction(down_.threshold, down_.margin, aim_);
    for (const Pair& pair : earlier) bet_on(pair.log_ratio);
}

bool PairedTest::typical_run_moved(const Direction& direction) const {
    // The estimate is where opposite bets balance, so this asks on which side of the threshold it lies.
    return direction.past_margin.peak() >= shift_goal_ &&
           direction.past_threshold.wealth() >= direction.short_of_threshold.wealth();
}

bool PairedTest::some_runs_moved(const Direction& direction) const {
    return direction.stalls.peak() >= tail_goal_;
}

bool PairedTest::stayed_within(const Direction& direction) const {
    return direction.short_of_threshold.peak() >= bound_goal_ &&
           direction.past_threshold.wealth() < direction.short_of_threshold.wealth() &&
           !direction.stalls.gaining();
}

Change PairedTest::change() const {
    if (typical_run_moved(up_)) return Change::up;
    if (typical_run_moved(down_)) return Change::down;
    if (some_runs_moved(up_)) return Change::up;
    if (some_runs_moved(down_)) return Change::down;
    return stayed_within(up_) && stayed_within(down_) ? Change::none : Change::unknown;
}

bool PairedTest::settled() const {
    const Change now = change();
    return now != Change::unknown && (now != Change::none || pairs() >= pairs_to_settle(criteria_.alpha));
}

std::size_t PairedTest::pairs_to_settle(double alpha) {
    return static_cast<std::size_t>(std::ceil(std::log(alpha) / std::log(1 - stall_share)));
}

ShiftBet PairedTest::replay(double sign, double level) const {
    ShiftBet bet(aim_);
    for (const Pair& pair : pairs_) bet.add(sign * pair.log_ratio - level, pair.noise);
    return bet;
}

double PairedTest::estimate() const {
    const auto [lowest, highest] = std::ranges::minmax(pairs_, {}, &Pair::log_ratio);
    return last_where(lowest.log_ratio, highest.log_ratio,
                      [&](double level) { return replay(1, level).wealth() > replay(-1, -level).wealth(); });
}

// The furthest level that the bets have ever ruled out, coming from below (1) or from above (-1).
std::optional<double> PairedTest::bound(double sign) const {
    const auto ruled_out = [&](double level) { return replay(sign, level).peak() >= bound_goal_; };
    constexpr double beyond_all = 2 * log_ratio_limit;
    if (!ruled_out(-beyond_all)) return std::nullopt;
    return sign * last_where(-beyond_all, beyond_all, ruled_out);
}

Finding PairedTest::finding() const {
    Finding finding{.change = change(), .evidence = Evidence::paired};
    const std::size_t runs = 2 * pairs();
    std::size_t more_runs = std::max(2 * pairs_to_settle(criteria_.alpha), 2 * runs) - runs;
    if (!pairs_.empty()) {
        const double shift = estimate();
        const auto low = bound(1);
        const auto high = bound(-1);
        std::optional<Interval> bounds;
        if (low && high) {
            bounds = Interval{std::min(*low, shift), std::max(*high, shift)};
            more_runs = runs_to_settle(runs, shift, *bounds, criteria_.threshold);
        }
        set_ratio(finding, shift, bounds);
    }
    if (finding.change == Change::unknown) finding.more_runs = more_runs;
    const bool moved = finding.change == Change::up || finding.change == Change::down;
    finding.some_runs_only = moved && !typical_run_moved(up_) && !typical_run_moved(down_);
    return finding;
}

}  // namespace regress
