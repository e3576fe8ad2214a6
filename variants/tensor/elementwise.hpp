#pragma once

#include "kernels/elementwise.hpp"
#include "variants/tensor/tensor.hpp"

namespace regress {

using kernels::Formula;

// Sets each element of `output` from those of `a` and `b`. All have the same sizes, in any layouts.
void map_into(const Tensor& output, Formula formula, const Tensor& a, const Tensor& b);

// The same into a new tensor, laid out like `a`.
Tensor map(Formula formula, const Tensor& a, const Tensor& b);

inline void copy_into(const Tensor& output, const Tensor& input) {
    map_into(output, {Formula::Kind::copy}, input, input);
}

inline void fill(const Tensor& output, float value) {
    map_into(output, {Formula::Kind::fill, value}, output, output);
}

// a + scale × b
inline Tensor add(const Tensor& a, const Tensor& b, float scale = 1) {
    return map({Formula::Kind::add_scaled, scale}, a, b);
}

Tensor contiguous_copy(const Tensor& input);

}  // namespace regress
