// What a search asks of the world. The search itself builds and runs nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "stats/pair.hpp"
#include "util/interface.hpp"

namespace regress {

// Something that can be built and run: a commit, a version or a set of switches.
using Point = std::size_t;

// Two points to run as a pair. As a quantity, the log ratio of B to A.
struct Probe {
    Point a = 0;
    Point b = 0;

    [[nodiscard]] Probe reversed() const { return {b, a}; }
    auto operator<=>(const Probe&) const = default;
};

// A point of a line, and what came in since the point before it.
struct Stop {
    Point point = 0;
    std::size_t suspects = 1;
    double weight = 1;  // how much to suspect them, together
};

// Points in order. The changes between neighbours add up to the change between the ends.
using Line = std::vector<Stop>;

// The points 0 to `last`.
inline Line numbered_line(Point last) {
    Line line{{0, 0, 0}};
    while (line.size() <= last) line.push_back({line.size()});
    return line;
}

// The user rules out an excluded point, so it says nothing of its neighbours.
enum class Standing : std::uint8_t { unbuilt, built, unusable, excluded };

// What has been measured so far, in seconds.
struct Costs {
    double build = 0;
    double pair = 0;
};

// Where a search stands, for a progress line.
struct Outlook {
    enum class Task : std::uint8_t { narrowing, confirming, weighing };

    Task task = Task::narrowing;
    std::size_t suspects = 0;
    Point likeliest = 0;
    double builds_left = 0;
    double pairs_left = 0;
};

// A point that was built does not run. Its standing is now `unusable`.
class Unusable : public std::exception {
public:
    explicit Unusable(Point at_fault) : point(at_fault) {}
    [[nodiscard]] const char* what() const noexcept override { return "a point cannot be measured"; }

    Point point;
};

// Builds and runs points, for one benchmark and metric. It may end the search by throwing.
class Lab : public Interface {
public:
    [[nodiscard]] virtual Standing standing(Point point) const = 0;

    // False if the point cannot be judged.
    virtual bool build(Point point) = 0;

    // How many points can be built in the time of one, and a request to do so. `build` then has each at hand.
    [[nodiscard]] virtual std::size_t builds_at_once() const { return 1; }
    virtual void build_ahead(const std::vector<Point>& /*points*/) {}

    // A's and B's values, from runs in an order that a coin decided. Both are built. Throws Unusable.
    virtual Pair run(Probe probe) = 0;

    // Whether the two builds came out identical.
    [[nodiscard]] virtual bool twins(Probe probe) const = 0;

    // Whether runs of either were stopped early, so that their values are only bounds.
    [[nodiscard]] virtual bool timed_out(Probe /*probe*/) const { return false; }

    [[nodiscard]] virtual Costs costs() const = 0;

    virtual void show(const Outlook& /*outlook*/) {}
};

// What lies behind the stops of a line. This one has nothing there.
class Terrain : public Interface {
public:
    // The lines, such as merged branches, whose changes are part of the change along this stretch.
    virtual std::vector<Line> inside(std::span<const Stop> /*stretch*/, Lab& /*lab*/) { return {}; }
};

}  // namespace regress
