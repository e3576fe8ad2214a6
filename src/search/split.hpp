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

// Where several builds take no longer than one, they cut the segment evenly, and the next splits are among
// them. False if it did not build, as `wanted` is all that is worth it.
bool build_several(Segment segment, Point wanted, Oracle& oracle);

// Where a search stands that gives these segments these chances. The pairs left are for the caller to add.
SearchProgress progress_among(const std::vector<Segment>& segments, std::vector<double> chances,
                              const Oracle& oracle);

// A path's ends, and such points for the builders that the ends would leave idle.
std::vector<Point> first_builds(Segment path, const std::function<BuildStatus(Point)>& status,
                                std::size_t at_once);

}  // namespace regress::search
