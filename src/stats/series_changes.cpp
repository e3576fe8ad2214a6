#include "stats/series_changes.hpp"

#include <algorithm>
#include <cmath>

#include "stats/creep.hpp"
#include "stats/fresh_jump.hpp"
#include "stats/series_noise.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::stats {

SeriesChanges find_changes(std::span<const double> values, double threshold) {
    SeriesChanges changes{find_change_points(values, threshold)};
    std::vector<std::size_t> starts{0};
    append(starts, transformed(changes.steps, &ChangePoint::index));
    changes.jump = find_fresh_jump(values, starts, threshold);
    starts.push_back(changes.jump ? changes.jump->index : values.size());
    for (std::size_t k = 0; k + 1 < starts.size(); ++k)
        append(changes.creeps, find_creeps(values, starts[k], starts[k + 1], threshold));
    return changes;
}

bool steps_among(std::span<const double> results, const ChangePoint& step, std::span<const double> values) {
    const double size = std::abs(step.after - step.before);
    const auto is_high = [&](double value) { return value > (step.before + step.after) / 2; };
    const auto turn =
        std::ranges::find_if(results, [&](double value) { return is_high(value) != is_high(results[0]); });
    const std::span early(results.begin(), turn);
    const std::span late(turn, results.end());
    const auto is_a_level = [&](std::span<const double> part) {
        // Fewer than a tenth of the results may be outliers.
        if (10 * part.size() < results.size()) return false;
        const double level =
            is_high(part[0]) ? std::max(step.before, step.after) : std::min(step.before, step.after);
        return std::abs(median(part) - level) < size / 4 &&
               std::ranges::all_of(part, [&](double value) { return is_high(value) == is_high(part[0]); });
    };
    // Where the step is not far above the noise, two results may lie at its levels by chance.
    constexpr double deviations = 8;
    return !late.empty() && is_a_level(early) && is_a_level(late) &&
           size > deviations * noise_near(values, step.index, 20);
}

}  // namespace regress::stats
