#include "stats/paired_test.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/log_ratio.hpp"

namespace regress {
namespace {

// The part of the false alarms that goes to the tail bets.
constexpr double tail_share = 0.08;

// Before calling it a day, look long enough to have met a stall that hits this share of runs.
constexpr double stall_share = 0.2;

// A coin for each run can double the wealth twice as often. Later, pairs cancel more noise.
constexpr std::size_t lone_runs = 40;

// With no threshold at all, exact ties could never be shown to lie inside it.
constexpr double least_threshold = 1e-10;

// The log of a relative change of `fraction` that way, times the sign.
double level_of(double fraction, double sign) {
    return sign > 0 ? log_band(fraction).high : -log_band(fraction).low;
}

}  // namespace

PairedTest::PairedTest(const Criteria& criteria, std::uint64_t seed)
    : criteria_(criteria),
      aim_(criteria.aim > 0 ? criteria.aim : std::log1p(criteria.threshold)),
      random_(~seed),
      dither_(seed),
      pair_bets_(aim_),
      run_bets_(aim_) {
    criteria_.threshold = std::max(criteria.threshold, least_threshold);
    start();
}

const Bets& PairedTest::bets() const {
    return criteria_.fast ? static_cast<const Bets&>(run_bets_) : pair_bets_;
}

// Each level's alpha is split between the bets that the truth lies above it and below it. The larger share
// goes to those that a verdict waits for: towards zero outside the threshold, and the worse way inside it.
Exclusion::Terms PairedTest::terms(double sign, double share_inside) const {
    const double larger = larger_share * criteria_.alpha;
    const double smaller = criteria_.alpha - larger;
    const bool is_worse = (sign > 0) == (criteria_.worse == Change::up);
    return {sign,
            aim_,
            {-level_of(criteria_.threshold, -sign), level_of(criteria_.threshold, sign)},
            {larger, share_inside * (is_worse ? larger : smaller), smaller}};
}

void PairedTest::start() {
    pair_bets_ = PairBets(aim_);
    run_bets_ = RunBets(aim_);
    latest_ = {};
    estimate_ = 0;
    estimated_at_ = 0;
    directions_.clear();
    for (const double sign : {1, -1}) {
        const double threshold = level_of(criteria_.threshold, sign);
        const double margin = level_of(criteria_.margin, sign);
        directions_.push_back({sign, threshold, margin,
                               Exclusion(bets(), terms(sign, criteria_.fast ? 1 : 1 - tail_share), margin),
                               Exclusion(bets(), terms(-sign), -threshold), TailBet(threshold)});
    }
}

void PairedTest::add(const Pair& pair) {
    Toss toss{{{pair.a, false}, {pair.b, true}}, pair.order};
    // Where the order is unknown, a coin of our own keeps the two faces equally likely.
    if (pair.order == Order::unknown ? random_.coin() : pair.order == Order::b_first)
        std::ranges::reverse(toss.runs);
    take(toss);
}

void PairedTest::add(const Run& run) {
    take({{run}});
}

bool PairedTest::prefers_lone_runs() const {
    return criteria_.fast && runs_ < lone_runs;
}

void PairedTest::take(const Toss& toss) {
    constexpr std::size_t enough_to_meet_a_tick = 256;
    const bool is_unshaken = dither_.tick() == 0;
    runs_ += toss.runs.size();
    bet_on(toss);
    if (is_unshaken && unshaken_.size() < enough_to_meet_a_tick) {
        unshaken_.push_back(toss);
        has_ties_ = has_ties_ || latest_[0] == latest_[1];
    }
    double largest = 0;
    for (const Run& run : toss.runs) {
        dither_.note(run.value, run.is_b);
        largest = std::max(largest, run.value);
    }
    // Bets that flatten out within a tick would follow the commonest reading, and understate a change.
    constexpr double ticks_in_reach = 3;
    if (largest > 0) least_noise_ = ticks_in_reach * std::min(dither_.tick() / largest, 0.5);
    if (dither_.tick() > 0 && std::exchange(has_ties_, false)) {
        // They were taken for exact equality, which goes a long way towards "unchanged", but were a coarse
        // clock.
        start();
        for (const Toss& earlier : std::exchange(unshaken_, {})) bet_on(earlier);
    }
    if (!is_sized_) check_size();
}

// Levels past the threshold fall a toss or two after those inside it. Stopped in between, a doubling would be
// reported as "2% to 104%".
void PairedTest::check_size() {
    constexpr std::size_t most_tosses = 3;
    constexpr double spreads_in_a_plain_change = 6;
    const auto moved = std::ranges::find_if(directions_, typical_run_moved);
    if (moved == directions_.end()) return;
    const double edge = 1.5 * moved->threshold;
    is_sized_ =
        tosses_since_change_++ == most_tosses ||
        moved->sign * pair_bets_.estimate() < edge + spreads_in_a_plain_change * pair_bets_.spread() ||
        Exclusion(bets(), terms(moved->sign), edge).would_complete(bets());
}

void PairedTest::bet_on(Toss toss) {
    for (Run& run : toss.runs) latest_.at(run.is_b ? 1 : 0) = run.value = dither_.shaken(run.value);
    if (criteria_.fast) {
        if (const std::size_t pairs = pair_bets_.tosses(); pairs > estimated_at_ + estimated_at_ / 8) {
            estimate_ = pair_bets_.estimate();
            estimated_at_ = pairs;
        }
        run_bets_.add(toss.runs, estimate_, least_noise_);
    }
    // A lone run joins the other side's latest, which serves the estimate and carries no bet.
    if (const auto [a, b] = latest_; a && b) bet_on(log_ratio(*a, *b), toss.order);
    for (Direction& direction : directions_) {
        direction.past_margin.catch_up(bets());
        direction.short_of_threshold.catch_up(bets());
    }
}

void PairedTest::bet_on(double log_ratio, Order order) {
    const double spread = std::max(pair_bets_.spread(), least_noise_);
    const std::size_t toss = pair_bets_.tosses();
    const double corrected = pair_bets_.add(log_ratio, order, least_noise_);
    for (Direction& direction : directions_) {
        direction.pull_at_threshold +=
            direction.sign * pair_bets_.pull(toss, direction.sign * direction.threshold);
        if (!criteria_.fast) direction.stalls.add(direction.sign * corrected, spread);
    }
}

bool PairedTest::typical_run_moved(const Direction& direction) {
    return direction.past_margin.is_complete() && direction.pull_at_threshold > 0;
}

bool PairedTest::some_runs_moved(const Direction& direction) const {
    return direction.stalls.peak() >= 1 / terms(direction.sign, tail_share).alphas.inside;
}

bool PairedTest::stayed_within(const Direction& direction) {
    return direction.short_of_threshold.is_complete() && direction.pull_at_threshold < 0 &&
           !direction.stalls.gaining();
}

Change PairedTest::change() const {
    const Direction& up = directions_.front();
    const Direction& down = directions_.back();
    if (typical_run_moved(up)) return Change::up;
    if (typical_run_moved(down)) return Change::down;
    if (some_runs_moved(up)) return Change::up;
    if (some_runs_moved(down)) return Change::down;
    return stayed_within(up) && stayed_within(down) ? Change::none : Change::unknown;
}

bool PairedTest::settled() const {
    if (std::ranges::any_of(directions_, typical_run_moved)) return is_sized_;
    const Change now = change();
    if (now != Change::none) return now != Change::unknown;
    // A fast test looks for no stalls, but ties may yet turn out to be a coarse clock.
    return runs_ >= 2 * pairs_to_settle(criteria_.alpha) || (criteria_.fast && !has_ties_);
}

std::size_t PairedTest::pairs_to_settle(double alpha) {
    return static_cast<std::size_t>(std::ceil(std::log(alpha) / std::log(1 - stall_share)));
}

// The furthest that the bets have ruled out all levels, coming from below (1) or from above (-1).
std::optional<double> PairedTest::bound(double sign, double estimate) const {
    const auto is_ruled_out = [&](double edge) {
        return Exclusion(bets(), terms(sign), edge).would_complete(bets());
    };
    // Other edges cut the levels up in other ways, so the search starts from those that gave the verdict.
    double low = -2 * log_ratio_limit;
    if (const Direction& own = directions_.at(sign > 0 ? 0 : 1); own.past_margin.is_complete()) {
        low = own.margin;
    } else if (directions_.at(sign > 0 ? 1 : 0).short_of_threshold.is_complete()) {
        low = terms(sign).band.low;
    } else if (!is_ruled_out(low)) {
        return std::nullopt;
    }
    const double centre = sign * estimate;
    for (double high = centre; high - low > std::max(log_ratio_epsilon, (centre - low) / 1000);) {
        const double middle = (low + high) / 2;
        (is_ruled_out(middle) ? low : high) = middle;
    }
    return sign * std::min(low, centre);
}

Finding PairedTest::finding() const {
    Finding finding{.change = change(), .evidence = Evidence::paired};
    std::size_t more_runs = std::max(2 * pairs_to_settle(criteria_.alpha), 2 * runs_) - runs_;
    if (pair_bets_.tosses() > 0) {
        const double shift = pair_bets_.estimate();
        const auto low = bound(1, shift);
        const auto high = bound(-1, shift);
        std::optional<Interval> bounds;
        if (low && high) {
            bounds = Interval{*low, *high};
            more_runs = runs_to_settle(runs_, shift, *bounds, criteria_.threshold);
        }
        set_ratio(finding, shift, bounds);
    }
    if (finding.change == Change::unknown) finding.more_runs = more_runs;
    const bool moved = finding.change == Change::up || finding.change == Change::down;
    finding.some_runs_only = moved && std::ranges::none_of(directions_, typical_run_moved);
    return finding;
}

}  // namespace regress
