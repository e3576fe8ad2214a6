// The search for what made two ends differ: one culprit after another, until they explain the difference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "search/confirmer.hpp"
#include "search/observations.hpp"
#include "search/oracle.hpp"
#include "search/probabilistic_bisection.hpp"

namespace regress::search {

// A measured point, for a chart.
struct ChartMark {
    Point point = 0;
    std::size_t depth = 0;  // 0 on the main path, 1 inside one of its steps, and so on
    double log_ratio = 0;   // to the good end
    double error = 0;       // one standard error of that
};

class CulpritSearch {
public:
    // Both ends are built. A harmless suspect is blamed with chance at most `alpha`.
    CulpritSearch(Oracle& oracle, const EndsComparison& ends, double threshold, stats::Alpha alpha,
                  std::uint64_t seed, Effort effort = Effort::bounded);
    CulpritSearch(const CulpritSearch&) = delete;
    CulpritSearch& operator=(const CulpritSearch&) = delete;
    ~CulpritSearch() = default;

    // The path leads from one end to the other. Whatever the oracle throws passes through, but Unusable only
    // if the search cannot do without that point. What was found until then can still be read.
    void search(const Path& path, SubPaths& sub_paths);

    // In the order found. Each cause lies between its two points, and outside its parts.
    [[nodiscard]] std::vector<Confirmation> causes() const;

    // A contrast's part of the change between the ends, on a log scale.
    [[nodiscard]] double share_of(const Contrast& contrast) const;

    // The ratio between the ends that the causes leave unexplained.
    [[nodiscard]] double residual() const;

    // Whether they explain too much: something else went the other way.
    [[nodiscard]] bool is_offset() const;
    [[nodiscard]] bool has_clear_residual() const;

    // Whether the search found a change that is real but has no step in it.
    [[nodiscard]] bool met_gradual_change() const { return gradual_changes_ > 0 && !explained_; }

    // Where the next culprit seemed to be, when the search was cut short or gave up.
    [[nodiscard]] const std::optional<LikeliestSegment>& likeliest_segment() const {
        return likeliest_segment_;
    }

    // In the order of the paths, with what lies inside a step just before it.
    [[nodiscard]] std::vector<ChartMark> marks() const;

    [[nodiscard]] Observations& observations() { return observations_; }
    [[nodiscard]] const Observations& observations() const { return observations_; }
    [[nodiscard]] Confirmer& confirmer() { return confirmer_; }

    // About what a quiet benchmark needs for this many suspects, its ends included.
    static std::size_t runs_to_finish(std::size_t suspects, double alpha);

private:
    struct Searched {
        Path path;
        std::optional<PointPair> within;  // the segment that it lies inside
    };

    void explain(Segment path, double size, std::optional<PointPair> within, SubPaths& sub_paths);
    bool examine_next(ProbabilisticBisection& bisection, SubPaths& sub_paths);
    void examine(Segment suspect, ProbabilisticBisection& bisection, SubPaths& sub_paths);
    std::optional<PointPair> explore(Segment branch, PointPair within, SubPaths& sub_paths);
    void look_for_drop(Confirmation& cause, Segment later, ProbabilisticBisection& bisection,
                       SubPaths& sub_paths);
    // Which drops count as explained. For the user, one that only offsets a cause is part of the rest.
    enum class Drops : std::uint8_t { all, undoing };
    [[nodiscard]] Contrast unexplained(Drops drops = Drops::all) const;
    [[nodiscard]] double as_measured(double size) const;

    Observations observations_;
    Confirmer confirmer_;
    Effort effort_;
    std::vector<Confirmation> causes_;
    std::vector<Searched> searched_;
    std::optional<LikeliestSegment> likeliest_segment_;
    bool explained_ = false;
    std::size_t gradual_changes_ = 0;
};

}  // namespace regress::search
