// Concatenation as PyTorch did it before and after pull request 44833, and as well as we can.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "variants/tensor/host.hpp"
#include "variants/tensor/tensor.hpp"

namespace regress::cat {

// In the order of the family's variants.
enum class Method : std::uint8_t { pinned, by_value, spilled, tuned };

// One input or more, in any layouts, whose sizes differ on that axis alone. Throws Failure for others.
Tensor concatenate(Method method, std::span<const Tensor> inputs, std::size_t axis);

// The reference.
Array concatenate(std::span<const Array> inputs, std::size_t axis);

}  // namespace regress::cat
