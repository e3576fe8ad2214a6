#pragma once

#include <vector>

#include "results/limit.hpp"
#include "results/note.hpp"
#include "results/row.hpp"

namespace regress::measure {

// Fails each of one benchmark's rows whose median is on the wrong side of a limit in its unit. That is B's
// median, or A's where A was measured alone. A limit that fits no row fails them all.
void enforce_limits(const std::vector<Limit>& limits, std::vector<Row>& rows, Notes& notes);

}  // namespace regress::measure
