#pragma once

#include <optional>
#include <vector>

#include "search/observations.hpp"

namespace regress::search {

// A confirmed change accounts for the bad end only if no later step took it back. Such a step is a drop.

struct Drop {
    Segment step;
    bool was_foreseen = false;  // by a hint
};

// `later` leads from just after a change of `size` to the end of its path. A drop is looked for where a hint
// says, and where the points that have been measured show one. Otherwise this costs nothing.
std::optional<Drop> find_drop(Segment later, double size, const std::vector<PointPair>& hints,
                              Observations& observations);

}  // namespace regress::search
