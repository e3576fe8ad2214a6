#pragma once

#include "results/report.hpp"

namespace regress {

// Facts that cannot be read stay empty.
Machine this_machine();

}  // namespace regress
