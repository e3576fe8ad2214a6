#pragma once

#include <string>

#include "results/document.hpp"

namespace regress::report {

// The finding, where there is one: "Drop the bypass" makes ./bench 2.4 times as slow, in insert_match. A
// gate's starts with "Performance gate: failed". It holds users' text as it is.
std::string heading_of(const Document& document);

}  // namespace regress::report
