// The operators themselves, with no check for a hook.
#pragma once

#include <cstdint>

#include "variants/dispatch/variable.hpp"

namespace regress::dispatch::bare {

// These two keep no history. `split` gives views of equal parts of axis 0.
Variables split(const Variable& input, std::int64_t parts);
Variable multiply(const Variable& a, const Variable& b);

Variable add(const Variable& a, const Variable& b);
Variable convolve(const Variable& images, const Variable& weights);
Variable add_in_place(const Variable& a, const Variable& b);
Variable relu_in_place(const Variable& input);

}  // namespace regress::dispatch::bare
