#pragma once

#include "variants/family.hpp"

namespace regress::tile {

// Caffe2's LengthsTile. One call is the operator, or its gradient.
Family family();

}  // namespace regress::tile
