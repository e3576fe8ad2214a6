#pragma once

#include <vector>

#include "variants/family.hpp"

namespace regress {

// Every compiled-in family.
const std::vector<Family>& families();

// The same, as a worker lists them, with the back ends.
const measure::Catalog& catalog();

// The family that a selection from that catalog is of.
const Family& family_of(const measure::Selection& selection);

}  // namespace regress
