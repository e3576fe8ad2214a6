#pragma once

#include "variants/family.hpp"

namespace regress::step {

// A training step that uses every other family, with a switch for each. One call is one step.
Family family();

}  // namespace regress::step
