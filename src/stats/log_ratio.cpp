#include "stats/log_ratio.hpp"

#include <algorithm>
#include <cmath>

namespace regress::stats {
namespace {

bool is_unbounded(double shift) {
    return std::abs(shift) > log_ratio_limit / 2;
}

// Ten significant digits, so that an exact 1.1 comes back from its logarithm as 1.1.
double ratio_from(double shift) {
    if (is_unbounded(shift)) return 0;
    const double ratio = std::exp(shift);
    const double digits = std::pow(10.0, 9 - std::floor(std::log10(ratio)));
    return std::round(ratio * digits) / digits;
}

}  // namespace

double log_ratio(double a, double b) {
    if (a == b) return 0;
    return std::clamp(std::log(b) - std::log(a), -log_ratio_limit, log_ratio_limit);
}

Interval log_band(double fraction) {
    return {std::log(std::max(1 - fraction, 1e-9)), std::log1p(fraction)};
}

double harm_as_share(double harm, Change worse) {
    return std::max(worse == Change::up ? std::expm1(harm) : -std::expm1(-harm), 0.0);
}

void set_ratio(TestResult& result, double shift, std::optional<Interval> bounds) {
    if (shift > 0 && is_unbounded(shift)) return;
    result.ratio = ratio_from(shift);
    if (!bounds || (bounds->high > 0 && is_unbounded(bounds->high))) return;
    result.interval = Interval{ratio_from(bounds->low), ratio_from(bounds->high)};
}

std::size_t rounded_runs(double runs) {
    const double step = std::max(2.0, std::pow(10.0, std::floor(std::log10(runs)) - 1));
    return static_cast<std::size_t>(std::ceil(runs / step) * step);
}

std::size_t runs_to_settle(std::size_t runs, double shift, Interval bounds, double threshold) {
    const double limit = std::log1p(threshold);
    const double size = std::abs(shift);
    // The bounds must clear zero or the threshold, whichever is further from the estimate.
    const double allowed = std::max({size, limit - size, 1e-4});
    const double too_wide = (bounds.high - bounds.low) / 2 / allowed;
    const double growth = std::clamp(too_wide * too_wide - 1, 0.25, 1e4);
    return rounded_runs(growth * static_cast<double>(runs));
}

}  // namespace regress::stats
