// LengthsTile (PyTorch pull request 18680): row i of a matrix is repeated lengths[i] times.
#pragma once

#include <cstdint>
#include <span>

#include "variants/tensor/host.hpp"
#include "variants/tensor/tensor.hpp"

namespace regress::tile {

// In the order of the family's variants.
enum class Method : std::uint8_t { row_copies, gather, realloc };

// On the host, where the size of the output has to be known.
using Lengths = std::span<const std::uint32_t>;

// Both take a contiguous matrix whose rows fit the lengths, and throw Failure for others.
Tensor forward(Method method, const Tensor& data, Lengths lengths);
Tensor gradient(Method method, const Tensor& tiled, Lengths lengths);

// The references.
Array forward(const Array& data, Lengths lengths);
Array gradient(const Array& tiled, Lengths lengths);

std::int64_t total_of(Lengths lengths);

}  // namespace regress::tile
