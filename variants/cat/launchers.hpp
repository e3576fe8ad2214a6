// Each takes contiguous inputs that fit together, and fills the output.
#pragma once

#include <cstddef>
#include <span>

#include "variants/tensor/tensor.hpp"

namespace regress::cat {

struct Operands {
    const Tensor* output;  // not empty
    std::span<const Tensor> inputs;
    std::size_t axis;
};

// Up to rank 4.
void launch_pinned(const Operands& operands);
void launch_by_value(const Operands& operands);
void launch_spilled(const Operands& operands);

void launch_tuned(const Operands& operands);

}  // namespace regress::cat
