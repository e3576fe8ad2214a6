// The search by pairs for what made two ends differ: one culprit after another, until they explain the
// difference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "search/confirmer.hpp"
#include "search/observations.hpp"
#include "search/oracle.hpp"
#include "search/probabilistic_bisection.hpp"

namespace regress::search {

class CulpritSearch {
public:
    // Both ends are built. A harmless suspect is blamed with chance at most `alpha`.
    CulpritSearch(Oracle& oracle, const EndsComparison& ends, double threshold, stats::Alpha alpha,
                  std::uint64_t seed, Effort effort = Effort::bounded);
    CulpritSearch(const CulpritSearch&) = delete;
    CulpritSearch& operator=(const CulpritSearch&) = delete;
    ~CulpritSearch() = default;

    // Goes on from a search by single runs: with its runs as pairs, and its cause if it confirmed one.
    void take_over(const std::vector<std::pair<PointPair, stats::Pair>>& pairs,
                   std::optional<Confirmation> cause);

    // Is told each cause that this search confirms, before it looks for more.
    std::function<void(const Confirmation&)> on_cause = [](const Confirmation&) {};

    // The path leads from one end to the other. Whatever the oracle throws passes through, but Unusable only
    // if the search cannot do without that point. What was found until then can still be read.
    void search(const Path& path, SubPaths& sub_paths);

    // In the order found.
    [[nodiscard]] std::vector<Confirmation> causes() const;
    [[nodiscard]] SearchResult outcome() const;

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
    bool adopt_inherited(Segment path, ProbabilisticBisection& bisection, SubPaths& sub_paths);
    bool aim_at_the_rest(ProbabilisticBisection& bisection);
    [[nodiscard]] bool is_beyond_limit(PointPair points) const;
    void examine(Segment suspect, ProbabilisticBisection& bisection, SubPaths& sub_paths);
    std::optional<PointPair> explore(Segment branch, PointPair within, SubPaths& sub_paths);
    void look_for_drop(Confirmation& cause, Segment later, ProbabilisticBisection& bisection,
                       SubPaths& sub_paths);
    // Which drops count as explained. For the user, one that only offsets a cause is part of the rest.
    enum class Drops : std::uint8_t { all, undoing };
    [[nodiscard]] Contrast unexplained(Drops drops = Drops::all) const;
    [[nodiscard]] double as_measured(double size) const;
    [[nodiscard]] Residual residual() const;
    [[nodiscard]] std::vector<ChartMark> marks() const;

    Observations observations_;
    Confirmer confirmer_;
    Effort effort_;
    std::vector<Confirmation> causes_;
    std::optional<Confirmation> inherited_;  // until the search comes to its path
    std::vector<Searched> searched_;
    std::optional<LikeliestSegment> likeliest_segment_;
    bool explained_ = false;
    bool has_ended_ = false;
    bool is_offset_ = false;  // the causes explain too much: something else went the other way
    std::size_t gradual_changes_ = 0;
};

}  // namespace regress::search
