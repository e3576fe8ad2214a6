#pragma once

#include <map>
#include <vector>

#include "search/belief.hpp"

namespace regress {

// The log ratio of each measured node to the good end that best fits all the pairs together.
// It does not assume a single culprit, so it can say how much of the whole change one step is.
std::map<Node, double> fit_levels(const std::vector<Observation>& observations);

}  // namespace regress
