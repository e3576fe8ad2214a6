#pragma once

#include <vector>

#include "results/trend.hpp"

namespace regress::history {

// Finds the commits at which most series of a platform moved, and marks the changes that are part of that.
std::vector<SharedMove> find_shared_moves(std::vector<Trend>& series);

}  // namespace regress::history
