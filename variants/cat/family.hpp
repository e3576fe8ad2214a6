#pragma once

#include "variants/family.hpp"

namespace regress::cat {

// How a concatenation kernel gets its inputs' metadata. One call is one concatenation.
Family family();

}  // namespace regress::cat
