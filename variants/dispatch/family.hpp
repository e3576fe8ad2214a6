#pragma once

#include "variants/family.hpp"

namespace regress::dispatch {

// What an override hook costs. One call is one operator, or one pass through a network and back.
Family family();

}  // namespace regress::dispatch
