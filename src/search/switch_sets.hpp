// The search among switches. Turning them on one by one makes a line, whose culprit is the switch that
// completed a harmful set. Halving the switches before it then finds the others of that set.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <vector>

#include "search/bisection.hpp"

namespace regress {

class SwitchSets {
public:
    using Set = std::set<std::size_t>;

    explicit SwitchSets(std::size_t switches) : switches_(switches) {}

    // From no switch to all of them.
    [[nodiscard]] Line line() const;

    [[nodiscard]] Set set_of(Point point) const;
    Point point_of(const Set& set);

    // For a cause on the line: a set that makes its change and needs every member, confirmed against no
    // switch at all. Absent if that confirmation fails.
    std::optional<Confirmation> smallest_set(const Confirmation& cause, Bisection& search);

private:
    Set with_partners(const Confirmation& cause, Survey& survey);
    Set without_idlers(const Set& members, double size, Bisection& search);

    std::size_t switches_;
    std::vector<Set> others_;  // the points after those of the line
};

}  // namespace regress
