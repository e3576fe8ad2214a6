#include "variants/cat/output_for.hpp"

#include <fmt/format.h>

#include "util/errors.hpp"

namespace regress::cat {

void require_axis(std::span<const Tensor> inputs, std::size_t axis) {
    if (inputs.empty()) throw Failure("there is nothing to concatenate");
    if (axis >= inputs.front().rank())
        throw Failure(
            fmt::format("the sizes ({}) have no axis {}", fmt::join(inputs.front().sizes(), ", "), axis));
}

void refuse_pair(const Tensor& first, const Tensor& other, std::size_t axis) {
    if (first.dtype() != other.dtype()) throw Failure("cannot concatenate tensors of different types");
    throw Failure(fmt::format("cannot concatenate the sizes ({}) and ({}) on axis {}",
                              fmt::join(first.sizes(), ", "), fmt::join(other.sizes(), ", "), axis));
}

}  // namespace regress::cat
