// The search among switches. Turning them on one by one makes a path, whose culprit is the switch that
// completed a harmful set. Bisecting the switches before it then finds the others of that set.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <vector>

#include "search/culprit_search.hpp"

namespace regress::search {

class SwitchSets {
public:
    using Set = std::set<std::size_t>;

    explicit SwitchSets(std::size_t switches) : switches_(switches) {}

    // From no switch to all of them.
    [[nodiscard]] Path path() const;

    [[nodiscard]] Set set_of(Point point) const;
    Point point_of(const Set& set);

    // For a cause on the path: a set that makes its change and needs every member, confirmed against no
    // switch at all. Absent if that confirmation fails.
    std::optional<Confirmation> smallest_set(const Confirmation& cause, CulpritSearch& search);

private:
    Set with_partners(const Confirmation& cause, Observations& observations);
    Set without_needless(const Set& members, double size, CulpritSearch& search);

    std::size_t switches_;
    std::vector<Set> others_;  // the points after those of the path
};

}  // namespace regress::search
