#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "search/oracle.hpp"

namespace regress::search {

// The place within the segment whose build gives most information for its cost: one that is near the middle
// by weight, likely to build, or built already. `pairs` is what telling the two parts apart will take. Absent
// if there is none, or if the segment seems to be broken throughout.
std::optional<std::size_t> choose_split(Segment segment, const Oracle& oracle, double pairs);

// Up to `count` points that have yet to be built, and that cut the segment into parts of about equal weight.
std::vector<Point> even_splits(Segment segment, const std::function<BuildStatus(Point)>& status,
                               std::size_t count);

// A path's ends, and such points for the builders that the ends would leave idle.
std::vector<Point> first_builds(Segment path, const std::function<BuildStatus(Point)>& status,
                                std::size_t at_once);

}  // namespace regress::search
