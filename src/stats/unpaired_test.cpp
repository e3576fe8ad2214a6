#include "stats/unpaired_test.hpp"

#include <algorithm>
#include <boost/math/distributions/hypergeometric.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <optional>
#include <vector>

#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::stats {
namespace {

// Zero becomes a log so far below the others that any difference from it reads as unbounded.
constexpr double log_of_zero = -1000;

std::vector<double> sorted_logs(std::span<const double> values) {
    std::vector<double> logs;
    logs.reserve(values.size());
    for (const double value : values) logs.push_back(value > 0 ? std::log(value) : log_of_zero);
    std::ranges::sort(logs);
    return logs;
}

// How many of the lowest values of Mann-Whitney's U together have a chance of at most `tail`.
// This is the distribution without ties, which errs on the safe side where there are some.
std::size_t rare_values_of_u(std::size_t n, std::size_t m, double tail) {
    constexpr std::size_t most_for_exact = 2500;
    if (n * m > most_for_exact) {
        const auto product = static_cast<double>(n * m);
        const double deviation = std::sqrt(product * static_cast<double>(n + m + 1) / 12);
        const double z = boost::math::quantile(boost::math::normal(), tail);
        return static_cast<std::size_t>(std::max(0.0, product / 2 + z * deviation + 0.5));
    }
    const std::vector<double> chance = chances_of_u(n, m, n * m / 2);
    std::size_t rare = 0;
    for (double total = 0; rare < chance.size() && (total += chance[rare]) <= tail;) ++rare;
    return rare;
}

// The rank-th smallest, from 1, of all b[j] - a[i], found without listing them.
double ranked_difference(const std::vector<double>& a, const std::vector<double>& b, std::size_t rank) {
    double low = b.front() - a.back() - 1;
    double high = b.back() - a.front();
    while (high - low > log_ratio_epsilon) {
        const double middle = (low + high) / 2;
        std::size_t at_most_middle = 0;
        std::size_t j = 0;
        for (const double value : a) {
            while (j < b.size() && b[j] - value <= middle) ++j;
            at_most_middle += j;
        }
        (at_most_middle >= rank ? high : low) = middle;
    }
    return high;
}

double variance_of_mean(const std::vector<double>& values) {
    const double centre = mean(values);
    const auto count = static_cast<double>(values.size());
    double squares = 0;
    for (const double value : values) squares += (value - centre) * (value - centre);
    return squares / (count - 1) / count;
}

Interval welch(const std::vector<double>& a, const std::vector<double>& b, double alpha) {
    const double shift = mean(b) - mean(a);
    const double of_a = variance_of_mean(a);
    const double of_b = variance_of_mean(b);
    const double variance = of_a + of_b;
    if (std::sqrt(variance) < log_ratio_epsilon) return {shift, shift};
    const double freedom =
        variance * variance /
        (of_a * of_a / static_cast<double>(a.size() - 1) + of_b * of_b / static_cast<double>(b.size() - 1));
    // By default it works in long double, which takes several times as long.
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    const double reach =
        -boost::math::quantile(boost::math::students_t_distribution<double, Policy>(freedom), alpha / 2) *
        std::sqrt(variance);
    return {shift - reach, shift + reach};
}

std::optional<Interval> stated_bounds(const std::vector<double>& a, const std::vector<double>& b,
                                      double alpha, const std::array<double, 2>& errors) {
    if ((a.size() > 1 || errors[0] == 0) && (b.size() > 1 || errors[1] == 0)) return std::nullopt;
    const auto variance = [](const std::vector<double>& logs, double error) {
        return logs.size() > 1 ? variance_of_mean(logs) : error * error;
    };
    const double shift = median(b) - median(a);
    const double reach = -boost::math::quantile(boost::math::normal(), alpha / 2) *
                         std::sqrt(variance(a, errors[0]) + variance(b, errors[1]));
    // Any value lies infinitely far above zero, but it does not differ if its own interval reaches down
    // there.
    if (a.size() == 1 && a.front() == log_of_zero && reach >= 1) return Interval{-reach, shift + reach};
    return Interval{shift - reach, shift + reach};
}

std::optional<Interval> bounds_of_shift(const std::vector<double>& a, const std::vector<double>& b,
                                        double alpha, const std::array<double, 2>& stated_errors) {
    if (a.size() == 1 || b.size() == 1) return stated_bounds(a, b, alpha, stated_errors);
    const std::size_t rare = rare_values_of_u(a.size(), b.size(), alpha / 2);
    if (rare == 0) return welch(a, b, alpha);
    return Interval{ranked_difference(a, b, rare), ranked_difference(a, b, a.size() * b.size() + 1 - rare)};
}

Change change_shown(double shift, Interval bounds, Interval band, Interval margin) {
    constexpr double slack = 10 * log_ratio_epsilon;
    if (bounds.low > margin.high + slack && shift >= band.high - slack) return Change::up;
    if (bounds.high < margin.low - slack && shift <= band.low + slack) return Change::down;
    return bounds.low >= band.low - slack && bounds.high <= band.high + slack ? Change::none
                                                                              : Change::unknown;
}

// Fisher's exact test of whether more of B's values than of A's lie far above the median of both. They are
// logs.
double chance_of_upper_tail(const std::vector<double>& a, const std::vector<double>& b, double threshold) {
    std::vector<double> both = a;
    append(both, b);
    const double centre = median(both);
    constexpr double deviations = 4.5;
    const double far = centre + std::max(2 * threshold, deviations * median_distance(both, centre));
    const auto count_far = [&](const std::vector<double>& logs) {
        return static_cast<unsigned>(std::ranges::count_if(logs, [&](double log) { return log > far; }));
    };
    const unsigned of_b = count_far(b);
    if (of_b == 0 || of_b + a.size() <= count_far(both)) return 1;
    const boost::math::hypergeometric draw(count_far(both), static_cast<unsigned>(b.size()),
                                           static_cast<unsigned>(both.size()));
    return boost::math::cdf(boost::math::complement(draw, of_b - 1));
}

// The chance of tails this unequal, if B is no more than `allowed` further that way than A. Either B has more
// outliers in that direction, or A has more in the other.
double chance_of_tails(std::vector<double> a, std::vector<double> b, double sign, double allowed) {
    for (double& log : a) log = sign * log;
    for (double& log : b) log = sign * log - allowed;
    const auto negated = [](const std::vector<double>& logs) { return transformed(logs, std::negate()); };
    return 2 * std::min(chance_of_upper_tail(a, b, allowed),
                        chance_of_upper_tail(negated(b), negated(a), allowed));
}

}  // namespace

// They are the coefficients of a Gaussian binomial, built up one factor at a time.
std::vector<double> chances_of_u(std::size_t n, std::size_t m, std::size_t most) {
    std::vector<double> chance(most + 1);
    chance[0] = 1;
    const auto [fewer, more] = std::minmax(n, m);
    for (std::size_t i = 1; i <= fewer; ++i) {
        for (std::size_t u = chance.size(); u-- > more + i;) chance[u] -= chance[u - more - i];
        for (std::size_t u = i; u < chance.size(); ++u) chance[u] += chance[u - i];
        for (double& value : chance) value *= static_cast<double>(i) / static_cast<double>(more + i);
    }
    return chance;
}

double drift_allowance(std::span<const double> steps) {
    constexpr double deviations = 3;
    double squares = 0;
    for (const double step : steps) squares += step * step;
    return steps.empty() ? 0
                         : std::expm1(deviations * std::sqrt(squares / static_cast<double>(steps.size())));
}

TestResult unpaired_test(std::span<const double> a, std::span<const double> b, double threshold, double alpha,
                         Tolerances tolerances) {
    const double shift = log_ratio(median(a), median(b));
    const std::vector<double> logs_a = sorted_logs(a);
    const std::vector<double> logs_b = sorted_logs(b);
    // With fewer values the tails can show nothing, so they get no share of alpha.
    constexpr std::size_t least_for_tails = 20;
    const double tail_alpha = std::min(a.size(), b.size()) >= least_for_tails ? alpha / 10 : 0;
    std::optional<Interval> bounds =
        bounds_of_shift(logs_a, logs_b, alpha - tail_alpha, tolerances.stated_errors);
    if (bounds) bounds = Interval{std::min(bounds->low, shift), std::max(bounds->high, shift)};
    const double drift = std::log1p(tolerances.drift);
    const Interval narrow = bounds.value_or(Interval{shift, shift});
    const Interval wide{narrow.low - drift, narrow.high + drift};
    if (bounds) bounds = wide;
    TestResult result{.change = change_shown(shift, wide, log_band(threshold), log_band(tolerances.margin)),
                      .evidence = std::min(a.size(), b.size()) > 1 ? Evidence::unpaired : Evidence::single};
    set_ratio(result, shift, bounds);
    const double in_means = log_ratio(mean(a), mean(b));
    const double allowed = std::log1p(threshold) + drift;
    if (bounds && std::abs(in_means) > allowed &&
        (result.change == Change::none || result.change == Change::unknown)) {
        constexpr double enough_to_doubt = 0.1;
        const double chance = chance_of_tails(logs_a, logs_b, std::copysign(1.0, in_means), allowed);
        if (chance < enough_to_doubt) result.change = Change::unknown;
        result.some_runs_only = chance < tail_alpha / 2;
        if (result.some_runs_only) result.change = in_means > 0 ? Change::up : Change::down;
    }
    // No number of runs tells a change from the drift.
    if (bounds && result.change == Change::unknown && tolerances.drift < threshold) {
        result.more_runs = runs_to_settle(a.size() + b.size(), shift, *bounds, threshold);
    }
    return result;
}

}  // namespace regress::stats
