// A 1×1 convolution. Images are (N, C, H, W), in contiguous or channels-last layout, and a result keeps its
// input's layout. Weights are (input channels, output channels).
#pragma once

#include "variants/tensor/tensor.hpp"

namespace regress::dispatch {

Tensor to_channels_last(const Tensor& images);

Tensor convolution(const Tensor& images, const Tensor& weights);
Tensor convolution_input_gradient(const Tensor& gradient, const Tensor& images, const Tensor& weights);
Tensor convolution_weight_gradient(const Tensor& gradient, const Tensor& images);

}  // namespace regress::dispatch
