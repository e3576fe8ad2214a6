// What a search has found, whether by single runs or by pairs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "results/report.hpp"
#include "search/confirmation.hpp"

namespace regress::search {

// How hard a search looks for further causes once it has confirmed one: not at all; for as long as the first
// took, unless one is evidently there; or until one beyond the threshold is unlikely.
enum class Effort : std::uint8_t { first, bounded, thorough };

struct LikeliestSegment {
    PointPair steps;  // the first and the last suspect
    std::size_t suspects = 0;
    double probability = 0;
};

// A measured point, for a chart.
struct ChartMark {
    Point point = 0;
    std::size_t depth = 0;        // 0 on the main path, 1 inside one of its steps, and so on
    double log_ratio = 0;         // to the good end
    std::optional<double> error;  // one standard error of that; absent where a single outlier could be all
};

struct SearchResult {
    std::vector<Confirmation> causes;  // in the order found
    Residual residual = Residual::open;
    double overlooked = 0;  // the largest further change, as a log, that was left undecided; else 0

    // Where the next culprit seemed to be, when the search was cut short or gave up.
    std::optional<LikeliestSegment> likeliest;

    // In the order of the paths, with what lies inside a step just before it.
    std::vector<ChartMark> marks;
    bool are_values_exact = false;
    bool trusts_identical_builds = true;
};

}  // namespace regress::search
