#include "stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/series_noise.hpp"
#include "stats/step_fit.hpp"
#include "stats/summary.hpp"

namespace regress::stats {
namespace {

// Squared z scores. These and the other factors here were set by simulation: see bench/change_points.cpp.
// An estimate of the noise is itself noisy, so where it serves as a floor only a part of it counts.
constexpr double enough_to_look = 12;
constexpr double enough_to_move = 30;

// Further values say little about a step, and their noise may differ.
constexpr std::size_t widest_reach = 200;

class StepSearch {
public:
    explicit StepSearch(std::vector<double> values)
        : raw_(std::move(values)),
          noise_(noise_of(raw_)),
          clean_(without_outliers(raw_, noise_)),
          sums_(raw_.size() + 1) {
        const auto [lowest, highest] = std::ranges::minmax(clean_);
        least_variance_ = std::max(noise_ * noise_, 1e-12 * (highest - lowest) * (highest - lowest));
        std::partial_sum(clean_.begin(), clean_.end(), sums_.begin() + 1);
    }

    // Cuts the series wherever a step might be, then takes back the weakest cut until all that remain hold.
    std::vector<ChangePoint> run(std::span<const double> unscaled) {
        if (least_variance_ == 0) return {};
        cuts_ = {{0}};
        propose(0, raw_.size());
        cuts_.push_back({raw_.size()});
        for (std::size_t k = 1; k + 1 < cuts_.size(); ++k) judge(k);
        while (cuts_.size() > 2) {
            const auto weakest =
                std::ranges::min_element(cuts_.begin() + 1, cuts_.end() - 1, {}, &Cut::strength);
            if (weakest->strength >= 1) break;
            const auto k = static_cast<std::size_t>(cuts_.erase(weakest) - cuts_.begin());
            if (k > 1) judge(k - 1);
            if (k + 1 < cuts_.size()) judge(k);
        }
        std::vector<ChangePoint> found;
        for (std::size_t k = 1; k + 1 < cuts_.size(); ++k) found.push_back(describe(k, unscaled));
        return found;
    }

private:
    struct Cut {
        std::size_t at = 0;
        double strength = 0;    // 1 or more if it holds
        std::size_t reach = 0;  // the values on each side that tell its levels
    };

    struct Split {
        std::size_t at = 0;
        double gain = 0;
    };

    // The best place for a step in [first, end), between the cuts at `low` and `high`.
    [[nodiscard]] Split best_split(std::size_t first, std::size_t end, std::size_t low,
                                   std::size_t high) const {
        const std::size_t from = std::max(first + 2, low + (low == 0 ? least_run_at_end : least_run));
        const std::size_t spare = high == raw_.size() ? least_run_at_end : least_run;
        Split best;
        for (std::size_t at = from; at + 2 <= end && at + spare <= high; ++at) {
            const auto before = static_cast<double>(at - first);
            const auto after = static_cast<double>(end - at);
            const double step = (sums_[end] - sums_[at]) / after - (sums_[at] - sums_[first]) / before;
            const double gain = step * step * before * after / (before + after);
            if (gain > best.gain) best = {at, gain};
        }
        return best;
    }

    // Windows of every size are tried, since a level that comes and goes cancels out in a large one.
    void propose(std::size_t low, std::size_t high) {
        Split best = best_split(low, high, low, high);
        const double enough = enough_to_look * least_variance_;
        for (std::size_t width = (high - low) / 2; width >= 2 * least_run && best.gain < 4 * enough;
             width /= 2) {
            for (std::size_t first = low; first + width / 2 < high; first += width / 2) {
                const Split split = best_split(first, std::min(first + width, high), low, high);
                if (split.gain > best.gain) best = split;
            }
        }
        if (best.gain < enough) return;
        const std::size_t at = sharpened(best.at, low, high);
        propose(low, at);
        cuts_.push_back({at});
        propose(at, high);
    }

    // On a slope, the best split of a wide window misses the step by a little.
    [[nodiscard]] std::size_t sharpened(std::size_t at, std::size_t low, std::size_t high) const {
        constexpr std::size_t near = 12;
        const Split close = best_split(at - std::min(at - low, near), std::min(at + near, high), low, high);
        return close.gain > enough_to_move * least_variance_ ? close.at : at;
    }

    void judge(std::size_t k) {
        const std::size_t low = cuts_[k - 1].at;
        const std::size_t high = cuts_[k + 1].at;
        Cut& cut = cuts_[k];
        const Cut here = scored_cut(cut.at, low, high);
        const std::size_t other = best_split(low, high, low, high).at;
        cut = here;
        if (other == 0 || other == here.at) return;
        if (const Cut there = scored_cut(other, low, high); there.strength > here.strength) cut = there;
    }

    [[nodiscard]] Cut scored_cut(std::size_t at, std::size_t low, std::size_t high) const {
        const std::size_t first = at - std::min(at - low, widest_reach);
        const std::size_t size = std::min(at + widest_reach, high) - first;
        const StepFit fit =
            fit_step(std::span(clean_).subspan(first, size), at - first, 0.7 * least_variance_);
        // Where the noise has just grown, the window as a whole understates it.
        const double near =
            std::max(0.42 * std::pow(noise_near(raw_, at, 20), 2), 0.85 * variance_near(at, low, high));
        const double louder = std::max(1.0, near / fit.variance);
        const double enough = 6.3 + 2.15 * std::log(static_cast<double>(raw_.size()));
        Cut cut{at, fit.evidence / louder / enough,
                std::max(least_run, static_cast<std::size_t>(2 * fit.memory))};
        if (cut.strength >= 1 && !ranks_agree(at, low, high)) cut.strength = 0.99;
        return cut;
    }

    // On the noisier side, from the mean square of the moves. That varies less than their median does. The
    // largest is left out, since a step may take two moves.
    [[nodiscard]] double variance_near(std::size_t at, std::size_t low, std::size_t high) const {
        constexpr std::size_t near = 16;
        const auto between = [&](std::size_t first, std::size_t end) {
            double squares = 0;
            double largest = 0;
            for (std::size_t i = first + 1; i < end; ++i) {
                const double square = std::pow(clean_[i] - clean_[i - 1], 2);
                squares += square;
                largest = std::max(largest, square);
            }
            return (squares - largest) / static_cast<double>(2 * std::max(end - first - 1, least_run));
        };
        return std::max(between(at - std::min(at - low, near), at), between(at, std::min(at + near, high)));
    }

    // In some window, since on a slope only a narrow one may show it.
    [[nodiscard]] bool ranks_agree(std::size_t at, std::size_t low, std::size_t high) const {
        for (std::size_t reach = 3 * least_run; reach < 2 * widest_reach; reach *= 2) {
            const std::size_t first = at - std::min(at - low, reach);
            const auto window = std::span(raw_).subspan(first, std::min(at + reach, high) - first);
            if (chance_of_ranks(window, at - first) <= rank_limit(raw_.size())) return true;
        }
        return false;
    }

    [[nodiscard]] ChangePoint describe(std::size_t k, std::span<const double> unscaled) const {
        const Cut& cut = cuts_[k];
        const std::size_t first = cut.at - std::min(cut.at - cuts_[k - 1].at, cut.reach);
        const std::size_t end = std::min(cuts_[k + 1].at, cut.at + cut.reach);
        const auto levels_of = [&](std::span<const double> values) {
            return std::pair(median(values.subspan(first, cut.at - first)),
                             median(values.subspan(cut.at, end - cut.at)));
        };
        const std::vector<double> misfits = misfits_between(first, end, levels_of(raw_));
        // Less than one chance in thirty as likely as the best place.
        constexpr double implausible = 7;
        ChangePoint point{cut.at, levels_of(unscaled).first, levels_of(unscaled).second, cut.at, cut.at};
        for (std::size_t at = first + 1; at < end; ++at) {
            if (misfits[at - first] < misfits[point.index - first] - 1) point.index = at;
        }
        for (std::size_t at = first + 1; at < end; ++at) {
            if (misfits[at - first] > misfits[point.index - first] + implausible) continue;
            point.earliest = std::min(point.earliest, at);
            point.latest = std::max(point.latest, at);
        }
        return point;
    }

    // For a step before each of these values, how badly the two levels fit them. An outlier fits neither.
    [[nodiscard]] std::vector<double> misfits_between(std::size_t first, std::size_t end,
                                                      std::pair<double, double> levels) const {
        constexpr double of_an_outlier = 12;
        const double variance = std::max(least_variance_, std::pow((levels.second - levels.first) / 10, 2));
        std::vector<double> misfits{0};
        for (std::size_t at = first; at + 1 < end; ++at) {
            const auto against = [&](double level) {
                return std::min(std::pow(raw_[at] - level, 2) / variance, of_an_outlier);
            };
            misfits.push_back(misfits.back() + against(levels.first) - against(levels.second));
        }
        return misfits;
    }

    std::vector<double> raw_;
    double noise_;
    std::vector<double> clean_;
    std::vector<double> sums_;  // of the clean values before each place
    double least_variance_ = 0;
    std::vector<Cut> cuts_;  // with one at each end
};

}  // namespace

std::vector<ChangePoint> find_change_points(std::span<const double> values, double threshold) {
    if (values.size() < least_points_for_a_change) return {};
    std::vector<ChangePoint> found = StepSearch(with_even_noise(values)).run(values);
    std::erase_if(found, [&](const ChangePoint& point) { return !point.exceeds(threshold); });
    return found;
}

}  // namespace regress::stats
