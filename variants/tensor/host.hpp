// Tensors as plain arrays on the host: what references work with, and what results are checked against.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "stats/random.hpp"
#include "variants/tensor/tensor.hpp"

namespace regress {

// In row-major order.
struct Array {
    Shape sizes;
    std::vector<float> values;
};

Array zeros(Shape sizes);

// Whole numbers from -bound to bound. Their sums are exact, so every device must give the very same ones.
Array random_array(Shape sizes, std::int64_t bound, stats::Random& random);

// Both wait for the stream.
Tensor upload(Context& context, const Array& array);
Array download(const Tensor& tensor);

// Throws Failure unless the sizes are equal, and each element is within `tolerance` times the largest
// expected.
void expect_equal(const Tensor& tensor, const Array& expected, std::string_view what, float tolerance = 0);

}  // namespace regress
