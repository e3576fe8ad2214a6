#pragma once

#include "variants/family.hpp"

namespace regress::capture {

// How a profiler records the sizes and strides of an operator's inputs. One call is one event.
Family family();

}  // namespace regress::capture
