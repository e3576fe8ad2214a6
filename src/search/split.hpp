#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "search/lab.hpp"

namespace regress {

// The place within the stretch whose build would tell most for its cost: near the middle by weight, likely
// to build, or built already. `pairs` is what telling the two parts apart will take.
// Absent if there is none, or if the stretch seems to be broken throughout.
std::optional<std::size_t> choose_split(std::span<const Stop> stretch, const Lab& lab, double pairs);

}  // namespace regress
