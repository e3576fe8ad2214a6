#pragma once

#include <cstddef>
#include <span>

#include "variants/tensor/tensor.hpp"

namespace regress::cat {

struct Operands {
    const Tensor* output;
    std::span<const Tensor> inputs;
    std::size_t axis;
};

// For inputs of any rank and layout.
void copy_one_by_one(const Operands& operands);

// For contiguous inputs up to rank 4, and an output that is not empty.
void launch_pinned(const Operands& operands);
void launch_by_value(const Operands& operands);
void launch_spilled(const Operands& operands);

Tensor concatenate_tuned(std::span<const Tensor> inputs, std::size_t axis);

}  // namespace regress::cat
