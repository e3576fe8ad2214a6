#include "stats/creep.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "stats/series_noise.hpp"
#include "stats/step_fit.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::stats {
namespace {

// Level up to `foot`, then a straight line up to `top`, and level again.
struct Ramp {
    std::size_t foot = 0;
    std::size_t top = 0;
    double rise = 0;
    double gain = 0;  // by how much it lessens the sum of squares

    [[nodiscard]] double height_at(std::size_t at) const {
        return rise * static_cast<double>(std::clamp(at, foot, top) - foot) / static_cast<double>(top - foot);
    }
};

class RampFit {
public:
    explicit RampFit(std::span<const double> values) : size_(values.size()), sums_{0}, moments_{0} {
        const double centre = mean(values);
        for (std::size_t at = 0; at < size_; ++at) {
            sums_.push_back(sums_.back() + (values[at] - centre));
            moments_.push_back(moments_.back() + static_cast<double>(at) * (values[at] - centre));
        }
    }

    // On a coarse grid of ends, then on finer ones around the best.
    [[nodiscard]] Ramp best() const {
        constexpr std::size_t cells = 16;
        Ramp found = between(0, size_ - 1);
        for (std::size_t reach = size_; reach > 0; reach = reach > cells ? 2 * reach / cells : 0) {
            const std::size_t stride = (reach + cells - 1) / cells;
            const Ramp around = found;
            for (std::size_t foot = around.foot - std::min(around.foot, reach); foot <= around.foot + reach;
                 foot += stride) {
                const std::size_t lowest =
                    std::max(foot + least_run, around.top - std::min(around.top, reach));
                for (std::size_t top = std::min(size_ - 1, around.top + reach); top >= lowest;
                     top -= std::min(top, stride)) {
                    if (const Ramp ramp = between(foot, top); ramp.gain > found.gain) found = ramp;
                }
            }
        }
        return found;
    }

    // A ramp of one move, so near an end that it leaves too few values there for a level.
    [[nodiscard]] Ramp best_step_near_an_end() const {
        Ramp found;
        for (std::size_t away = 1; away < least_run; ++away) {
            for (const std::size_t at : {away, size_ - away}) {
                if (const Ramp step = between(at - 1, at); step.gain > found.gain) found = step;
            }
        }
        return found;
    }

private:
    [[nodiscard]] Ramp between(std::size_t foot, std::size_t top) const {
        const auto length = static_cast<double>(top - foot);
        const auto beyond = static_cast<double>(size_ - top);
        const double on_slope =
            moments_[top] - moments_[foot] - static_cast<double>(foot) * (sums_[top] - sums_[foot]);
        const double product = on_slope / length + sums_[size_] - sums_[top];
        const double heights = (length - 1) / 2 + beyond;
        const double squares = (length - 1) * (2 * length - 1) / (6 * length) + beyond;
        const double rise = product / (squares - heights * heights / static_cast<double>(size_));
        return {foot, top, rise, rise * product};
    }

    std::size_t size_;
    std::vector<double> sums_;     // of the centred values before each place
    std::vector<double> moments_;  // the same, with each times its place
};

std::vector<double> less_ramp(std::span<const double> values, const Ramp& ramp) {
    std::vector<double> rest(values.begin(), values.end());
    for (std::size_t at = 0; at < rest.size(); ++at) rest[at] -= ramp.height_at(at);
    return rest;
}

// By the values near that end, since the series may do other things further off.
double level_at(std::size_t end, const Ramp& ramp, std::span<const double> rest) {
    const std::size_t reach = std::max(least_run, (ramp.top - ramp.foot) / 6);
    const std::size_t first = end - std::min(end, reach);
    return ramp.height_at(end) + median(rest.subspan(first, std::min(rest.size(), end + reach + 1) - first));
}

// In the ramp with as much on either side, since what lies further off may be another creep.
bool ranks_show(const Ramp& ramp, std::span<const double> values) {
    const std::size_t reach = ramp.top - ramp.foot;
    const std::size_t first = ramp.foot - std::min(ramp.foot, reach);
    const std::size_t end = std::min(values.size(), ramp.top + reach + 1);
    return chance_of_ranks(values.subspan(first, end - first), (ramp.foot + ramp.top + 1) / 2 - first) <=
           rank_limit(values.size());
}

std::optional<ChangePoint> clearest_creep(std::span<const double> series, std::size_t first,
                                          std::size_t end) {
    if (end < first + least_points_for_a_change) return std::nullopt;
    const auto values = series.subspan(first, end - first);
    const std::vector<double> scaled = with_even_noise(values);
    const double noise = noise_of(scaled);
    const std::vector<double> clean = without_outliers(scaled, noise);
    const RampFit fit(clean);
    const Ramp ramp = fit.best();
    if (!(ramp.gain > 0) || !std::isfinite(ramp.gain)) return std::nullopt;
    // A short burst at an end is not gradual.
    if (const Ramp step = fit.best_step_near_an_end(); step.gain >= ramp.gain) {
        return 2 * step.top < values.size() ? clearest_creep(series, first + step.top, end)
                                            : clearest_creep(series, first, first + step.top);
    }
    const std::vector<double> rest = less_ramp(clean, ramp);
    const std::vector<double> raw_rest = less_ramp(scaled, ramp);
    const double before = level_at(ramp.foot, ramp, raw_rest);
    const double after = level_at(ramp.top, ramp, raw_rest);

    // Set by simulation: see bench/change_points.cpp.
    const auto size = static_cast<double>(values.size());
    const double enough_evidence = 6.5 + 1.8 * std::log(size);
    constexpr double enough_deviations = 12;
    const double least_variance =
        std::max(0.7 * std::pow(noise_of(raw_rest), 2), 1e-12 * ramp.rise * ramp.rise);
    const double local_noise =
        std::max({noise, noise_near(scaled, ramp.foot, 20), noise_near(scaled, ramp.top, 20)});
    const bool is_clear =
        std::abs(after - before) > enough_deviations * local_noise ||
        (std::abs(after - before) > 2 * local_noise &&
         misfit_of_wandering(clean, least_variance) - misfit_of_wandering(rest, least_variance) >
             enough_evidence);
    if (!is_clear || !ranks_show(ramp, scaled)) return std::nullopt;
    const auto unscaled = [&](double level) {
        return std::ranges::min(values) > 0 ? std::exp(level) : level;
    };
    const std::size_t index = first + ramp.foot + 1;
    return ChangePoint{index, unscaled(before), unscaled(after), index, first + ramp.top};
}

}  // namespace

std::vector<ChangePoint> find_creeps(std::span<const double> values, std::size_t first, std::size_t end,
                                     double threshold) {
    const std::optional<ChangePoint> creep = clearest_creep(values, first, end);
    if (!creep || !creep->exceeds(threshold)) return {};
    std::vector<ChangePoint> all = find_creeps(values, first, creep->earliest, threshold);
    all.push_back(*creep);
    append(all, find_creeps(values, creep->latest, end, threshold));
    return all;
}

}  // namespace regress::stats
