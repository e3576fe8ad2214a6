#pragma once

#include <vector>

#include "variants/family.hpp"

namespace regress {

// Every compiled-in family.
const std::vector<Family>& families();

}  // namespace regress
