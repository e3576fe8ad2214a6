// What a search needs from outside. The search itself builds and runs nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "stats/pair.hpp"
#include "util/interface.hpp"

namespace regress::search {

// Something that can be built and run: a commit, a version or a set of switches.
using Point = std::size_t;

// Two points to run as a pair. As a quantity, the log ratio of B to A.
struct PointPair {
    Point a = 0;
    Point b = 0;

    [[nodiscard]] PointPair reversed() const { return {b, a}; }
    auto operator<=>(const PointPair&) const = default;
};

// A point on a path, and the suspects that came in since the point before it.
struct PathStep {
    Point point = 0;
    std::size_t suspects = 1;
    double weight = 1;  // their prior weight, together
};

// Points in order. The changes between neighbours add up to the change between the ends.
using Path = std::vector<PathStep>;

// The steps from one built point to the next, both included.
using Segment = std::span<const PathStep>;

inline PointPair ends_of(Segment segment) {
    return {segment.front().point, segment.back().point};
}

inline double weight_of(Segment segment) {
    double weight = 0;
    for (const PathStep& step : segment.subspan(1)) weight += step.weight;
    return weight;
}

inline std::size_t suspects_in(Segment segment) {
    std::size_t suspects = 0;
    for (const PathStep& step : segment.subspan(1)) suspects += step.suspects;
    return suspects;
}

// The points 0 to `last`.
inline Path numbered_path(Point last) {
    Path path{{0, 0, 0}};
    while (path.size() <= last) path.push_back({path.size()});
    return path;
}

// An excluded point is one that the user skips. Unlike a broken one, it says nothing about its neighbours.
enum class BuildStatus : std::uint8_t { unbuilt, built, unusable, excluded };

// What has been measured so far, in seconds.
struct Costs {
    double build = 0;
    double pair = 0;
};

struct SingleRun {
    Point point = 0;
    double value = 0;
    bool is_cold = false;  // it would have been a warm-up
    bool timed_out = false;
};

// Where a search stands, for a progress line.
struct SearchProgress {
    enum class Phase : std::uint8_t { bisection, confirming, measuring_residual };

    Phase phase = Phase::bisection;
    std::size_t suspects = 0;
    Point likeliest = 0;
    double builds_left = 0;
    double pairs_left = 0;
    double halvings = 0;  // that the builds left stand for
};

// Thrown when a point that was built does not run. Its status is then `unusable`.
class Unusable : public std::exception {
public:
    explicit Unusable(Point at_fault) : point(at_fault) {}
    [[nodiscard]] const char* what() const noexcept override { return "a point cannot be measured"; }

    Point point;
};

// Whether a pair must be run now, or may be one that another search has seen already. A test that confirms a
// candidate is valid only on fresh pairs.
enum class Freshness : std::uint8_t { any, fresh };

// Builds and runs points, for one benchmark and metric. It may end the search by throwing.
class Oracle : public Interface {
public:
    [[nodiscard]] virtual BuildStatus status(Point point) const = 0;

    // False if the point cannot be judged.
    virtual bool build(Point point) = 0;

    // How many points can be built in the time of one, and a request to do so. `build` then has each at hand.
    [[nodiscard]] virtual std::size_t builds_at_once() const { return 1; }
    virtual void build_ahead(const std::vector<Point>& /*points*/) {}

    // A's and B's values, from runs in an order that a coin decided. Both are built. Throws Unusable.
    virtual stats::Pair run(PointPair points, Freshness freshness) = 0;

    // One run of a built point, even its first. Throws Unusable.
    virtual SingleRun run_alone(Point point) = 0;

    // One fresh run of whichever a coin chooses, once both are warm. Throws Unusable.
    virtual SingleRun run_either(PointPair points) = 0;

    // False if a built point has lost its folder to another, and a run would build it again.
    [[nodiscard]] virtual bool is_at_hand(Point /*point*/) const { return true; }

    // Whether the two builds came out identical.
    [[nodiscard]] virtual bool are_identical(PointPair points) const = 0;

    // Whether runs of either were stopped early, so that their values are only bounds.
    [[nodiscard]] virtual bool timed_out(PointPair /*points*/) const { return false; }

    [[nodiscard]] virtual Costs costs() const = 0;

    virtual void show(const SearchProgress& /*progress*/) {}

    // A cause between these points has just been confirmed.
    virtual void announce(PointPair /*points*/) {}
};

// Finds the paths that a step of a path stands for, such as a merge's branch. This base class finds none.
class SubPaths : public Interface {
public:
    // The paths whose changes are part of the change along this segment.
    virtual std::vector<Path> inside(Segment /*segment*/, Oracle& /*oracle*/) { return {}; }

    // Pairs of points on `later` between which the cause may have been undone. A later slowdown of the same
    // size would hide that from the ends.
    virtual std::vector<PointPair> may_undo(PointPair /*cause*/, Segment /*later*/) { return {}; }
};

}  // namespace regress::search
