#include "stats/coin_test.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/log_ratio.hpp"

namespace regress::stats {
namespace {

// Of a forecast, on either side of its histogram.
constexpr double tail_mass = 0.002;

// A run that goes against a sure bet leaves this little of the wealth.
constexpr double reserve = 0.02;

// Neighbouring bins that share one bet.
struct Pool {
    double of_a;
    double of_b;
    int last_bin;

    // Kelly's.
    [[nodiscard]] double bet() const { return (of_b - of_a) / std::max(of_b + of_a, 1e-300); }
};

}  // namespace

Forecast::Forecast(double first, double unit, std::vector<double> masses)
    : low_(std::min(first, first + unit * static_cast<double>(masses.size() - 1)) - std::abs(unit) / 2),
      unit_(std::abs(unit)),
      below_{tail_mass} {
    if (unit < 0) std::ranges::reverse(masses);
    const double scale = (1 - 2 * tail_mass) / std::reduce(masses.begin(), masses.end());
    for (const double mass : masses) below_.push_back(below_.back() + scale * mass);
}

double Forecast::median() const {
    return low_ + unit_ * (static_cast<double>(std::ranges::lower_bound(below_, 0.5) - below_.begin()) - 0.5);
}

double Forecast::chance_below(double log) const {
    const auto bars = static_cast<double>(below_.size() - 1);
    const double place = (log - low_) / unit_;
    if (place <= 0) return tail_mass / std::pow(1 - 4 * place / bars, 2);
    if (place >= bars) return 1 - tail_mass / std::pow(1 + 4 * (place - bars) / bars, 2);
    const auto bar = static_cast<std::size_t>(place);
    return std::lerp(below_[bar], below_[bar + 1], place - static_cast<double>(bar));
}

CoinTest::CoinTest(Change direction, double margin, double alpha)
    : direction_(direction),
      sign_(direction == Change::up ? 1 : -1),
      margin_(sign_ > 0 ? log_band(margin).high : log_band(margin).low),
      alpha_(alpha) {}

// The best bet that never falls comes from pooling adjacent violators.
double CoinTest::payoff(const Seen& run, double shift, double sign, double boldness) {
    constexpr int bins_each_way = 24;
    const double of_b = run.of_b.median() - shift;
    const double middle = (run.of_a.median() + of_b) / 2;
    const double narrowest = std::max(run.of_a.unit() / 2, std::abs(of_b - middle) / 12);
    // Bins widen with their distance from the middle, and count in the direction of the bet.
    const auto border = [&](int bin) {
        return middle +
               sign * (std::abs(bin) > bins_each_way ? bin * HUGE_VAL : 5 * narrowest * std::sinh(bin / 5.0));
    };
    const double value = run.log - (run.is_b ? shift : 0);
    int own_bin = -bins_each_way;
    std::vector<Pool> pools;
    for (int bin = -bins_each_way; bin <= bins_each_way + 1; ++bin) {
        const double from = border(bin - 1);
        const double to = border(bin);
        if (sign * value >= sign * from) own_bin = bin;
        Pool pool{sign * (run.of_a.chance_below(to) - run.of_a.chance_below(from)),
                  sign * (run.of_b.chance_below(to + shift) - run.of_b.chance_below(from + shift)), bin};
        for (; !pools.empty() && pools.back().bet() >= pool.bet(); pools.pop_back())
            pool = {pool.of_a + pools.back().of_a, pool.of_b + pools.back().of_b, bin};
        pools.push_back(pool);
    }
    const double bet = std::ranges::lower_bound(pools, own_bin, {}, &Pool::last_bin)->bet();
    return 1 + (run.is_b ? 1 : -1) * std::clamp(boldness * bet, reserve - 1, 1 - reserve);
}

void CoinTest::add(const Run& run, const Forecast& of_a, const Forecast& of_b) {
    wealth_ *= payoff(runs_.emplace_back(Seen{std::log(run.value), run.is_b, of_a, of_b}), margin_, sign_);
    // Where a program is quicker after itself, a streak of one side wins bets that say nothing of the other.
    constexpr std::ptrdiff_t least_of_each = 2;
    const std::ptrdiff_t of_b_so_far = std::ranges::count_if(runs_, &Seen::is_b);
    has_confirmed_ =
        has_confirmed_ ||
        (wealth_ * alpha_ >= 1 && std::min(of_b_so_far, std::ssize(runs_) - of_b_so_far) >= least_of_each);
}

double CoinTest::runs_to_go() const {
    return has_confirmed_ ? 0 : std::max(1.0, std::ceil(-std::log2(wealth_ * alpha_)));
}

// The runs end when the margin is rejected, so a careful bet on a harder null would never get there.
bool CoinTest::rejects(double shift, double sign) const {
    constexpr double boldness = 4;
    double wealth = 1;
    return std::ranges::any_of(
        runs_, [&](const Seen& run) { return (wealth *= payoff(run, shift, sign, boldness)) * alpha_ >= 1; });
}

// Each end moves inwards over shifts that were fixed before the first run, and stops at the first that is not
// rejected. It passes the truth only by rejecting the first true null, so the many tests cost no more alpha.
TestResult CoinTest::result(double shift) const {
    TestResult result{.change = has_confirmed_ ? direction_ : Change::unknown, .alpha = alpha_};
    std::optional<Interval> bounds;
    if (has_confirmed_) {
        constexpr int steps = 60;
        const Seen& first = runs_.front();
        const double expected = first.of_b.median() - first.of_a.median();
        const auto shift_at = [&](int step) {
            return expected + sign_ * 4 * first.of_a.unit() * std::sinh(step / 10.0);
        };
        double near = margin_;
        for (int step = -steps; step <= steps; ++step) {
            if (sign_ * shift_at(step) <= sign_ * near) continue;
            if (!rejects(shift_at(step), sign_)) break;
            near = shift_at(step);
        }
        double far = sign_ * log_ratio_limit;
        for (int step = steps; sign_ * shift_at(step) > sign_ * near && rejects(shift_at(step), -sign_);
             --step)
            far = shift_at(step);
        bounds = {std::min(near, far), std::max(near, far)};
        shift = std::clamp(shift, bounds->low, bounds->high);
    }
    set_ratio(result, shift, bounds);
    return result;
}

}  // namespace regress::stats
