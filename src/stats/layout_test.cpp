#include "stats/layout_test.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::stats {

namespace {

std::vector<double> log_ratios_of(std::span<const Pair> pairs) {
    return transformed(pairs, [](const Pair& pair) { return log_ratio(pair.a, pair.b); });
}

// How far the true mean may lie from that of two values or more, but for this chance on each side.
double reach_of_mean(const std::vector<double>& values, double chance) {
    const double centre = mean(values);
    const auto count = static_cast<double>(values.size());
    double squares = 0;
    for (const double value : values) squares += (value - centre) * (value - centre);
    return -boost::math::quantile(boost::math::students_t(count - 1), chance) *
           std::sqrt(squares / (count * (count - 1)));
}

double robust_variance(std::span<const Pair> pairs) {
    constexpr double to_standard_deviation = 1.4826;
    if (pairs.empty()) return 0;
    const std::vector<double> logs = log_ratios_of(pairs);
    return std::pow(to_standard_deviation * median_distance(logs, median(logs)), 2);
}

}  // namespace

LayoutTest::LayoutTest(const TestParams& params, LayoutDesign design, std::uint64_t seed)
    : params_(params), design_(design), sequential_(params, seed) {}

void LayoutTest::add(const Pair& pair) {
    pairs_.push_back(pair);
    if (design_.layouts == 0) sequential_.add(pair);
}

bool LayoutTest::settled() const {
    constexpr std::size_t patience = 4;
    if (design_.layouts == 0) return sequential_.settled();
    if (pairs_.size() < design_.layouts * design_.pairs_each || pairs_.size() % design_.pairs_each != 0)
        return false;
    const Change typical = typical_result().change;
    return typical == params_.worse || typical == Change::unknown || result().change != Change::unknown ||
           pairs_.size() >= patience * std::max(PairedTest::pairs_to_settle(params_.alpha),
                                                design_.layouts * design_.pairs_each);
}

// One for each layout.
std::vector<double> LayoutTest::medians() const {
    std::vector<double> medians;
    for (std::span<const Pair> rest = pairs_; !rest.empty();) {
        const std::size_t count = std::min(rest.size(), design_.pairs_each);
        medians.push_back(median(log_ratios_of(rest.first(count))));
        rest = rest.subspan(count);
    }
    return medians;
}

// Further layouts only serve the test for stalls, since a t-test must not look again.
std::vector<double> LayoutTest::log_ratios() const {
    std::vector<double> all = medians();
    if (design_.layouts > 0) all.resize(std::min(all.size(), design_.layouts));
    return all;
}

// A slow layout is no stall, so each pair is held against its own layout's median. That takes three pairs.
TailTest LayoutTest::stalls() const {
    constexpr std::size_t least_pairs = 3;
    const std::vector<double> centres = medians();
    std::vector<double> harms = log_ratios_of(pairs_);
    const double overall = median(harms);
    for (std::size_t at = 0; at < harms.size(); ++at)
        harms[at] =
            (params_.worse == Change::up ? 1 : -1) *
            (harms[at] - (design_.pairs_each < least_pairs ? overall : centres[at / design_.pairs_each]));
    const double noise = median_distance(harms, 0);
    TailTest test(std::log1p(params_.threshold));
    for (const double harm : harms) test.add(harm, noise);
    return test;
}

TestResult LayoutTest::result() const {
    if (design_.layouts == 0) return sequential_.result();
    TestResult result = typical_result();
    if (!params_.doubts_improvements || result.change == params_.worse || !result.ratio) return result;
    const TailTest tail = stalls();
    result.some_runs_only = tail.peak() * params_.alpha * PairedTest::tail_share >= 1;
    if (tail.has_gained() || pairs_.size() < PairedTest::pairs_to_settle(params_.alpha))
        result.change = Change::unknown;
    if (result.some_runs_only) result.change = params_.worse;
    return result;
}

std::optional<double> LayoutTest::largest_harm(double alpha) const {
    if (design_.layouts == 0) return sequential_.largest_harm(alpha);
    const std::vector<double> logs = log_ratios();
    if (logs.size() < 2) return std::nullopt;
    return harm_as_share((params_.worse == Change::up ? 1 : -1) * mean(logs) + reach_of_mean(logs, alpha),
                         params_.worse);
}

TestResult LayoutTest::typical_result() const {
    TestResult result{.alpha = params_.alpha};
    const std::vector<double> logs = log_ratios();
    if (logs.size() < 2) return result;
    const double shift = mean(logs);
    const double reach = reach_of_mean(logs, params_.alpha * (1 - PairedTest::tail_share) / 2);
    const Interval bounds{shift - reach, shift + reach};
    const Interval threshold = log_band(params_.threshold);
    const Interval margin = log_band(params_.margin);
    if (shift > threshold.high && bounds.low > margin.high) result.change = Change::up;
    if (shift < threshold.low && bounds.high < margin.low) result.change = Change::down;
    if (bounds.low >= threshold.low && bounds.high <= threshold.high) result.change = Change::none;
    set_ratio(result, shift, bounds);
    return result;
}

bool LayoutTest::speaks_against(double ratio) const {
    constexpr double chance = 0.01;
    const std::vector<double> logs = log_ratios();
    if (logs.size() < 2) return false;
    const double threshold = std::log1p(params_.threshold);
    const double claimed = std::max(std::abs(std::log(ratio)), 2 * threshold);
    const double shift = (ratio >= 1 ? 1 : -1) * std::log(result().ratio.value_or(ratio));
    return shift < threshold && shift + reach_of_mean(logs, chance) < claimed;
}

double layout_spread(std::span<const Pair> over_layouts, std::span<const Pair> as_built) {
    return std::sqrt(std::max(robust_variance(over_layouts) - robust_variance(as_built), 0.0) / 2);
}

}  // namespace regress::stats
