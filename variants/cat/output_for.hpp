// Checks that inputs fit together. Each function throws Failure where they do not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "variants/tensor/tensor.hpp"

namespace regress::cat {

// That there is a first input, with that axis.
void require_axis(std::span<const Tensor> inputs, std::size_t axis);

[[noreturn]] void refuse_pair(const Tensor& first, const Tensor& other, std::size_t axis);

struct Output {
    Tensor output;  // not yet filled
    bool all_contiguous;
};

// Gives `visit` each input and its length along the axis, so that thousands of them are read only once.
template <typename Visit>
Output output_for(std::span<const Tensor> inputs, std::size_t axis, Visit visit) {
    const Tensor& first = inputs.front();
    const Sizes sizes = first.sizes();
    const DType dtype = first.dtype();
    std::int64_t length = 0;
    bool all_contiguous = true;
    for (const Tensor& input : inputs) {
        const Sizes own = input.sizes();
        if (own.size() != sizes.size() || input.dtype() != dtype) refuse_pair(first, input, axis);
        for (std::size_t each = 0; each < sizes.size(); ++each) {
            if (each != axis && own[each] != sizes[each]) refuse_pair(first, input, axis);
        }
        length += own[axis];
        all_contiguous = all_contiguous && input.is_contiguous();
        visit(input, own[axis]);
    }
    SizesAndStrides joined = first.dimensions();
    joined.set(axis, length, 0);
    return {Tensor(first.context(), joined.sizes(), dtype), all_contiguous};
}

}  // namespace regress::cat
