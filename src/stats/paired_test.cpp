#include "stats/paired_test.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"

namespace regress::stats {
namespace {

// Before it says "unchanged", the test runs long enough to have met a stall in this share of runs.
constexpr double stall_share = 0.2;

// A coin for each run can double the wealth twice as often. Later, pairs cancel more noise.
constexpr std::size_t lone_runs = 40;

// With no threshold at all, exact ties could never be shown to lie inside it.
constexpr double least_threshold = 1e-10;

// The log of a relative change of `fraction` that way, times the sign.
double shift_of(double fraction, double sign) {
    return sign > 0 ? log_band(fraction).high : -log_band(fraction).low;
}

}  // namespace

PairedTest::PairedTest(const TestParams& params, std::uint64_t seed)
    : params_(params),
      expected_effect_(params.expected_effect > 0 ? params.expected_effect : std::log1p(params.threshold)),
      random_(~seed),
      dither_(seed),
      paired_(expected_effect_),
      per_run_(expected_effect_) {
    params_.threshold = std::max(params.threshold, least_threshold);
    start();
}

const BettingMartingale& PairedTest::martingale() const {
    return params_.fast ? static_cast<const BettingMartingale&>(per_run_) : paired_;
}

// At each null shift, alpha is split between the test that the truth lies above it and the test that it lies
// below. The larger share goes to the one that a verdict waits for: towards zero outside the threshold, and
// in the worse direction inside it.
OneSidedTest::Setup PairedTest::setup(double sign, double share_inside) const {
    const double larger = larger_share * params_.alpha;
    const double smaller = params_.alpha - larger;
    const bool is_worse = (sign > 0) == (params_.worse == Change::up);
    return {sign,
            expected_effect_,
            {-shift_of(params_.threshold, -sign), shift_of(params_.threshold, sign)},
            {larger, share_inside * (is_worse ? larger : smaller), smaller}};
}

void PairedTest::start() {
    paired_ = PairedMartingale(expected_effect_);
    per_run_ = PerRunMartingale(expected_effect_);
    latest_ = {};
    harms_.clear();
    typical_harm_ = 0;
    estimate_ = 0;
    estimated_at_ = 0;
    directions_.clear();
    for (const double sign : {1, -1}) {
        const double threshold = shift_of(params_.threshold, sign);
        const double margin = shift_of(params_.margin, sign);
        directions_.push_back(
            {sign, threshold, margin,
             OneSidedTest(martingale(), setup(sign, params_.fast ? 1 : 1 - tail_share), margin),
             OneSidedTest(martingale(), setup(-sign), -threshold), TailTest(threshold)});
    }
}

void PairedTest::add(const Pair& pair) {
    Observation observation{{{pair.a, false}, {pair.b, true}}, pair.order};
    // Where the order is unknown, a coin of our own keeps the two orders equally likely.
    if (pair.order == Order::unknown ? random_.coin() : pair.order == Order::b_first)
        std::ranges::reverse(observation.runs);
    take(observation);
}

void PairedTest::add(const Run& run) {
    take({{run}});
}

bool PairedTest::prefers_lone_runs() const {
    return params_.fast && runs_ < lone_runs;
}

void PairedTest::take(const Observation& observation) {
    constexpr std::size_t enough_to_meet_a_tick = 256;
    const bool is_undithered = dither_.tick() == 0;
    runs_ += observation.runs.size();
    observe(observation);
    if (is_undithered && undithered_.size() < enough_to_meet_a_tick) {
        undithered_.push_back(observation);
        has_ties_ = has_ties_ || latest_[0] == latest_[1];
    }
    double largest = 0;
    for (const Run& run : observation.runs) {
        dither_.note(run.value, run.is_b);
        largest = std::max(largest, run.value);
    }
    // With a noise scale below one tick, the estimate would follow the commonest value, and understate a
    // change.
    constexpr double ticks_in_reach = 3;
    if (largest > 0) least_noise_ = ticks_in_reach * std::min(dither_.tick() / largest, 0.5);
    if (dither_.tick() > 0 && std::exchange(has_ties_, false)) {
        // The ties counted as exact equality, which is strong evidence for "unchanged", but came from a
        // coarse clock. The test starts over with dithered values. Those same values chose the tick, so the
        // stakes are not predictable here: the error rate after a restart is simulated, and not proved.
        start();
        for (const Observation& earlier : std::exchange(undithered_, {})) observe(earlier);
    }
    if (params_.doubts_improvements && !params_.fast) check_stalls();
    if (!is_sized_) check_size();
    if (params_.precision > 0) check_precision();
}

// As for "unchanged", it takes enough pairs to have met a stall, and no sign that B has more of them. B's may
// only stand out more because it is quicker, so after a while a mean that is plainly no worse will do.
void PairedTest::check_stalls() {
    constexpr double noises_in_a_stall = 3;
    constexpr double longest_stall = 5;  // as a log ratio
    constexpr std::size_t patience = 4;
    const std::size_t pairs = harms_.size();
    if (pairs <= 32 || pairs % 16 == 0) typical_harm_ = median(harms_);
    const std::size_t enough = pairs_to_settle(params_.alpha);
    awaits_stalls_ = pairs < enough;
    if (awaits_stalls_ || !seems_better()) return;

    const double threshold = direction_of(params_.worse).threshold;
    const double far = threshold - typical_harm_ +
                       std::max(2 * threshold, noises_in_a_stall * median_distance(harms_, typical_harm_));
    TailTest around_typical(0);
    double sum = 0;
    double squares = 0;
    for (const double harm : harms_) {
        around_typical.add(std::abs(harm - typical_harm_) > far ? harm - typical_harm_ : 0, 0);
        const double ratio = std::exp(std::min(harm, longest_stall));
        sum += ratio;
        squares += ratio * ratio;
    }
    const auto count = static_cast<double>(pairs);
    const double highest_mean = (sum + 2 * std::sqrt(std::max(squares - sum * sum / count, 0.0))) / count;
    awaits_stalls_ =
        around_typical.has_gained() && (pairs < patience * enough || std::log(highest_mean) > threshold);
}

// The interval takes time in proportion to the runs, so it is looked at ever more seldom.
void PairedTest::check_precision() {
    if (!has_verdict() || runs_ <= precision_checked_at_ + precision_checked_at_ / 10) return;
    precision_checked_at_ = runs_;
    const std::optional<Interval> interval = result().interval;
    is_precise_ =
        interval && interval->high - interval->low <= params_.precision * (interval->high + interval->low);
}

// Shifts past the threshold are rejected an observation or two after those inside it. Stopped in between, the
// test would report a doubling as "2% to 104%".
void PairedTest::check_size() {
    constexpr std::size_t most_observations = 3;
    constexpr double spreads_in_a_plain_change = 6;
    constexpr double large_change = 0.25;
    const auto moved = std::ranges::find_if(directions_, typical_run_moved);
    if (moved == directions_.end()) return;
    if (params_.narrows_large_changes &&
        moved->sign * paired_.estimate() > std::max(large_change, 2 * moved->threshold)) {
        // The pairs are doubled at most.
        is_sized_ =
            2 * observations_since_change_++ >= martingale().observations() || has_useful_interval(*moved);
        return;
    }
    const double edge = 1.5 * moved->threshold;
    is_sized_ = observations_since_change_++ == most_observations ||
                moved->sign * paired_.estimate() < edge + spreads_in_a_plain_change * paired_.spread() ||
                OneSidedTest(martingale(), setup(moved->sign), edge).would_reject(martingale());
}

// Whether both ends lie within a third of the estimate, on a log scale.
bool PairedTest::has_useful_interval(const Direction& moved) const {
    const double size = moved.sign * paired_.estimate();
    return size > log_ratio_limit / 2 ||
           (OneSidedTest(martingale(), setup(moved.sign), size * 2 / 3).would_reject(martingale()) &&
            OneSidedTest(martingale(), setup(-moved.sign), -size * 4 / 3).would_reject(martingale()));
}

void PairedTest::observe(Observation observation) {
    for (Run& run : observation.runs) latest_.at(run.is_b ? 1 : 0) = run.value = dither_.dithered(run.value);
    if (params_.fast) {
        if (const std::size_t pairs = paired_.observations(); pairs > estimated_at_ + estimated_at_ / 8) {
            estimate_ = paired_.estimate();
            estimated_at_ = pairs;
        }
        per_run_.add(observation.runs, estimate_, least_noise_);
    }
    // A lone run joins the other side's latest, which serves the estimate and carries no bet.
    if (const auto [a, b] = latest_; a && b) observe(log_ratio(*a, *b), observation.order);
    for (Direction& direction : directions_) {
        direction.past_margin.update(martingale());
        direction.short_of_threshold.update(martingale());
    }
}

void PairedTest::observe(double log_ratio, Order order) {
    const double spread = std::max(paired_.spread(), least_noise_);
    const std::size_t observation = paired_.observations();
    const double corrected = paired_.add(log_ratio, order, least_noise_);
    for (Direction& direction : directions_) {
        direction.influence_at_threshold +=
            direction.sign * paired_.influence(observation, direction.sign * direction.threshold);
        const bool has_lead =
            &direction == &direction_of(params_.worse) && -typical_harm_ > direction.threshold;
        if (!params_.fast)
            direction.tail.add(direction.sign * corrected, spread, has_lead ? -typical_harm_ : 0);
    }
    harms_.push_back(direction_of(params_.worse).sign * corrected);
}

bool PairedTest::typical_run_moved(const Direction& direction) {
    return direction.past_margin.has_rejected() && direction.influence_at_threshold > 0;
}

bool PairedTest::some_runs_moved(const Direction& direction) const {
    return direction.tail.peak() >= 1 / setup(direction.sign, tail_share).alphas.inside;
}

bool PairedTest::seems_better() const {
    return !typical_run_moved(direction_of(params_.worse)) &&
           (typical_run_moved(direction_of(better())) || some_runs_moved(direction_of(better())));
}

bool PairedTest::stayed_within(const Direction& direction) {
    return direction.short_of_threshold.has_rejected() && direction.influence_at_threshold < 0 &&
           !direction.tail.gaining();
}

Change PairedTest::change() const {
    const Direction& up = directions_.front();
    const Direction& down = directions_.back();
    if (params_.doubts_improvements && seems_better()) {
        if (some_runs_moved(direction_of(params_.worse))) return params_.worse;
        if (awaits_stalls_) return Change::unknown;
    }
    if (typical_run_moved(up)) return Change::up;
    if (typical_run_moved(down)) return Change::down;
    if (some_runs_moved(up)) return Change::up;
    if (some_runs_moved(down)) return Change::down;
    return stayed_within(up) && stayed_within(down) ? Change::none : Change::unknown;
}

bool PairedTest::settled() const {
    return has_verdict() && (params_.precision == 0 || is_precise_);
}

bool PairedTest::has_verdict() const {
    const Change now = change();
    if (std::ranges::any_of(directions_, typical_run_moved)) return is_sized_ && now != Change::unknown;
    if (now != Change::none) return now != Change::unknown;
    // A fast test looks for no stalls, but ties may yet turn out to be a coarse clock.
    return runs_ >= 2 * pairs_to_settle(params_.alpha) || (params_.fast && !has_ties_);
}

std::size_t PairedTest::pairs_to_settle(double alpha) {
    return static_cast<std::size_t>(std::ceil(std::log(alpha) / std::log(1 - stall_share)));
}

// A verdict needs a wealth of 1 / alpha. Its logarithm grows with each pair by about half the squared
// distance between the truth and the null, in units of the noise, and by a bounded step at most. The
// constants were fitted on recorded noise (bench/estimates).
std::size_t PairedTest::runs_to_go() const {
    constexpr double least_pairs_a_nat = 2.1;
    constexpr double pairs_for_noise = 2;
    constexpr double least_growth = 0.2;
    const auto runs = static_cast<double>(runs_);
    const auto floor = static_cast<double>(2 * pairs_to_settle(params_.alpha));
    if (paired_.observations() < 2 || change() == Change::none)
        return rounded_runs(std::max(floor - runs, 2.0));

    const double noise = paired_.overall_spread();
    const double size = std::abs(paired_.estimate());
    const double threshold = std::log1p(params_.threshold);
    const double distance = std::max({size - std::log1p(params_.margin), threshold - size, 1e-4});
    const double nats = -std::log(larger_share * params_.alpha);
    double needed = 2 * nats * (least_pairs_a_nat + pairs_for_noise * std::pow(noise / distance, 2));
    if (size < threshold || typical_harm_ < 0) needed = std::max(needed, floor);
    // Noise comes in bursts, so that of a few runs is not trusted to last for very many.
    return rounded_runs(std::clamp(needed - runs, least_growth * runs, floor + runs * (1 + runs / 200)));
}

// One end of the confidence sequence: how far all shifts are rejected, coming from below (1) or from above
// (-1).
std::optional<double> PairedTest::bound(double sign, double estimate) const {
    const auto is_rejected = [&](double edge) {
        return OneSidedTest(martingale(), setup(sign), edge).would_reject(martingale());
    };
    // Another edge cuts the shifts into other ranges, so the search starts from the edge that gave the
    // verdict.
    double low = -2 * log_ratio_limit;
    if (const Direction& own = directions_.at(sign > 0 ? 0 : 1); own.past_margin.has_rejected()) {
        low = own.margin;
    } else if (directions_.at(sign > 0 ? 1 : 0).short_of_threshold.has_rejected()) {
        low = setup(sign).band.low;
    } else if (!is_rejected(low)) {
        return std::nullopt;
    }
    const double centre = sign * estimate;
    for (double high = centre; high - low > std::max(log_ratio_epsilon, (centre - low) / 1000);) {
        const double middle = (low + high) / 2;
        (is_rejected(middle) ? low : high) = middle;
    }
    return sign * std::min(low, centre);
}

// The stakes that tell a change of 2% are slow to rule out one of 20%, so this bets anew on the same pairs.
std::optional<double> PairedTest::largest_harm(double alpha) const {
    constexpr double effect = 0.08;
    if (harms_.empty()) return std::nullopt;
    PairedMartingale coarse(effect);
    const double sign = direction_of(params_.worse).sign;
    for (const double harm : harms_) coarse.add(sign * harm, Order::unknown, least_noise_);
    const BettingMartingale& bets = params_.fast ? martingale() : coarse;
    const auto rules_out = [&](double harm) {
        return OneSidedTest(bets, {-sign, effect, {0, 0}, {alpha, alpha, alpha}}, -harm).would_reject(bets);
    };
    Interval harms{0, log_ratio_limit / 2};
    if (!rules_out(harms.high)) return std::nullopt;
    while (harms.high - harms.low > 1e-4) {
        const double middle = (harms.low + harms.high) / 2;
        (rules_out(middle) ? harms.high : harms.low) = middle;
    }
    return harm_as_share(harms.high, params_.worse);
}

TestResult PairedTest::result() const {
    TestResult result{.change = change(), .evidence = Evidence::paired, .alpha = params_.alpha};
    // Until then, it may not have met B's stalls.
    if (result.change == Change::none && !has_verdict()) result.change = Change::unknown;

    if (paired_.observations() > 0) {
        const double shift = paired_.estimate();
        const auto low = bound(1, shift);
        const auto high = bound(-1, shift);
        set_ratio(result, shift, low && high ? std::optional(Interval{*low, *high}) : std::nullopt);
    }
    if (result.change == Change::unknown) result.more_runs = runs_to_go();
    const bool moved = result.change == Change::up || result.change == Change::down;
    result.some_runs_only = moved && !typical_run_moved(direction_of(result.change));
    return result;
}

}  // namespace regress::stats
