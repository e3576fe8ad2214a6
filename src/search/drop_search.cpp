#include "search/drop_search.hpp"

#include <algorithm>
#include "search/split.hpp"

namespace regress::search {

namespace {

std::size_t place_on(Segment path, Point point) {
    return std::ranges::find(path, point, &PathStep::point) - path.begin();
}

// The hinted steps, with their neighbours where they do not build.
std::optional<Segment> built_around(PointPair hint, Segment path, Oracle& oracle) {
    constexpr std::size_t most_broken = 8;
    std::size_t first = place_on(path, hint.a);
    std::size_t last = place_on(path, hint.b);
    if (first >= last || last >= path.size()) return std::nullopt;
    for (std::size_t tries = 0; tries < most_broken; ++tries) {
        if (!oracle.build(path[first].point)) {
            first -= first > 0 ? 1 : 0;
        } else if (!oracle.build(path[last].point)) {
            last += last + 1 < path.size() ? 1 : 0;
        } else {
            return path.subspan(first, last - first + 1);
        }
    }
    return std::nullopt;
}

// Bisects a segment whose last point is faster than its first, by about `size`.
std::optional<Segment> narrow_drop(Segment segment, double size, Observations& observations) {
    Oracle& oracle = observations.oracle();
    while (const auto at = choose_split(segment, oracle, observations.pairs_to_tell(size))) {
        const Point middle = segment[*at].point;
        try {
            if (!oracle.build(middle)) continue;
            segment = observations.exceeds({middle, segment.front().point}, size / 2) ? segment.first(*at + 1)
                                                                                      : segment.subspan(*at);
        } catch (const Unusable& unusable) {
            if (unusable.point != middle) throw;
        }
    }
    return observations.exceeds(ends_of(segment).reversed(), size / 2) ? std::optional(segment)
                                                                       : std::nullopt;
}

std::optional<Segment> drop_within(Segment segment, double least, Observations& observations) {
    const PointPair backwards = ends_of(segment).reversed();
    try {
        if (!observations.exceeds(backwards, least)) return std::nullopt;
        return narrow_drop(segment, observations.estimate({backwards}).value, observations);
    } catch (const Unusable&) {
        return std::nullopt;
    }
}

}  // namespace

std::optional<Drop> find_drop(Segment later, double size, const std::vector<PointPair>& hints,
                              Observations& observations) {
    for (const PointPair hint : hints) {
        const std::optional<Segment> segment = built_around(hint, later, observations.oracle());
        if (const auto step = segment ? drop_within(*segment, size / 2, observations) : std::nullopt)
            return Drop{*step, segment->size() == step->size()};
    }
    // A later slowdown may hide most of the drop.
    const double least = observations.least_size();
    const std::set<Point> measured = observations.measured_points();
    for (std::size_t last = 1; last < later.size(); ++last) {
        if (!measured.contains(later[last].point)) continue;
        const Estimate fall = observations.estimate({{later[last].point, later.front().point}});
        if (fall.value - 3 * fall.error < std::max(least, size / 20)) continue;
        if (const auto step = drop_within(later.first(last + 1), fall.value / 2, observations))
            return Drop{*step};
        break;
    }
    return std::nullopt;
}

}  // namespace regress::search
