#include "variants/dispatch/convolution.hpp"

#include <fmt/format.h>

#include <array>

#include "kernels/launch.hpp"
#include "util/errors.hpp"
#include "variants/tensor/elementwise.hpp"

namespace regress::dispatch {
namespace {

using kernels::Index;
using kernels::Matrices;

Index size_of(const Tensor& tensor, std::size_t axis) {
    return static_cast<Index>(tensor.sizes()[axis]);
}

Index pixels_of(const Tensor& images) {
    return size_of(images, 2) * size_of(images, 3);
}

Matrices transposed(const Matrices& matrices) {
    return {matrices.data, matrices.batch_stride, matrices.column_stride, matrices.row_stride};
}

// A matrix for each image, with a row for each channel.
Matrices by_channel(const Tensor& images) {
    const Sizes strides = images.strides();
    if (strides[2] != strides[3] * images.sizes()[3])
        throw Failure(
            fmt::format("a convolution cannot take images with the strides ({})", fmt::join(strides, ", ")));
    return {images.data(), static_cast<std::size_t>(strides[0]), static_cast<std::size_t>(strides[1]),
            static_cast<std::size_t>(strides[3])};
}

Matrices as_matrix(const Tensor& weights) {
    return {weights.data(), 0, static_cast<std::size_t>(weights.strides()[0]),
            static_cast<std::size_t>(weights.strides()[1])};
}

// `shape` gives all but the output.
void multiply_into(const Tensor& output, kernels::Multiply shape) {
    shape.output = output.data();
    const Context& context = output.context();
    kernels::launch(context.stream(), shape,
                    kernels::grid_for(context.facts(), static_cast<Index>(output.count())));
}

Tensor empty_channels_last(Context& context, Sizes sizes) {
    return Tensor(context, std::array{sizes[0], sizes[2], sizes[3], sizes[1]}).permute({0, 3, 1, 2});
}

// Each pixel's channels times `weights`, which has `channels` columns.
Tensor mix_channels(const Tensor& images, const Matrices& weights, Index channels, bool contiguous) {
    const std::array<std::int64_t, 4> sizes{images.sizes()[0], channels, images.sizes()[2],
                                            images.sizes()[3]};
    Tensor output =
        contiguous ? Tensor(images.context(), sizes) : empty_channels_last(images.context(), sizes);
    const Index batches = size_of(images, 0);
    const Index depth = size_of(images, 1);
    if (contiguous) {
        multiply_into(output, {nullptr, transposed(weights), by_channel(images), batches, channels, depth,
                               pixels_of(images)});
    } else {
        multiply_into(output, {nullptr, transposed(by_channel(images)), weights, batches, pixels_of(images),
                               depth, channels});
    }
    return output;
}

}  // namespace

Tensor to_channels_last(const Tensor& images) {
    Tensor output = empty_channels_last(images.context(), images.sizes());
    copy_into(output, images);
    return output;
}

Tensor convolution(const Tensor& images, const Tensor& weights) {
    if (images.rank() != 4 || weights.rank() != 2 || images.sizes()[1] != weights.sizes()[0]) {
        throw Failure(fmt::format("cannot convolve images ({}) with weights ({})",
                                  fmt::join(images.sizes(), ", "), fmt::join(weights.sizes(), ", ")));
    }
    return mix_channels(images, as_matrix(weights), size_of(weights, 1), images.is_contiguous());
}

Tensor convolution_input_gradient(const Tensor& gradient, const Tensor& images, const Tensor& weights) {
    return mix_channels(gradient, transposed(as_matrix(weights)), size_of(weights, 0),
                        images.is_contiguous());
}

// A product for each image, then their sum.
Tensor convolution_weight_gradient(const Tensor& gradient, const Tensor& images) {
    Context& context = images.context();
    const Tensor shares(context, std::array{images.sizes()[0], images.sizes()[1], gradient.sizes()[1]});
    multiply_into(shares, {nullptr, by_channel(images), transposed(by_channel(gradient)), size_of(shares, 0),
                           size_of(shares, 1), pixels_of(images), size_of(shares, 2)});
    Tensor sum(context, shares.sizes().subspan(1));
    const auto count = static_cast<Index>(sum.count());
    kernels::launch(context.stream(), kernels::SumRows{sum.data(), shares.data(), size_of(shares, 0), count},
                    kernels::grid_for(context.facts(), count));
    return sum;
}

}  // namespace regress::dispatch
