// A job that searches several of a config's benchmarks, one after the other.
#pragma once

#include <cstddef>

#include "results/report.hpp"

namespace regress {

// Both are of the same ends.
BisectReport merged(BisectReport first, BisectReport second);

}  // namespace regress
