#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "search/lab.hpp"

namespace regress {

// The place within the stretch whose build would tell most for its cost: near the middle by weight, likely
// to build, or built already. `pairs` is what telling the two parts apart will take.
// Absent if there is none, or if the stretch seems to be broken throughout.
std::optional<std::size_t> choose_split(std::span<const Stop> stretch, const Lab& lab, double pairs);

// Up to `count` points that have yet to be built, and that cut the stretch into parts of about equal weight.
std::vector<Point> even_splits(std::span<const Stop> stretch, const std::function<Standing(Point)>& standing,
                               std::size_t count);

// A line's ends, and as many of those as the builders that the ends leave idle can make meanwhile.
std::vector<Point> first_builds(std::span<const Stop> line, const std::function<Standing(Point)>& standing,
                                std::size_t at_once);

}  // namespace regress
