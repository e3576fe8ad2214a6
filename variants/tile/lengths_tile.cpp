#include "variants/tile/lengths_tile.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>

#include "kernels/launch.hpp"
#include "util/errors.hpp"
#include "variants/tensor/elementwise.hpp"

namespace regress::tile {
namespace {

using kernels::Index;

Tensor output_for(Method method, const Tensor& input, std::int64_t input_rows, std::int64_t output_rows) {
    if (input.rank() != 2 || !input.is_contiguous() || input.sizes()[0] != input_rows) {
        throw Failure(fmt::format("these lengths need a contiguous matrix of {} rows, not sizes ({})",
                                  input_rows, fmt::join(input.sizes(), ", ")));
    }
    return {input.context(), std::array{output_rows, input.sizes()[1]}, input.dtype(),
            method == Method::realloc ? Allocation::fresh : Allocation::cached};
}

template <typename Kernel>
void launch_with_offsets(const Tensor& output, const Tensor& input, Lengths lengths) {
    Context& context = input.context();
    const Tensor offsets(context, std::array<std::int64_t, 1>{std::ssize(lengths) + 1}, DType::int32);
    const std::size_t bytes = offsets.count() * sizeof(Index);
    context.staging().lend(bytes, [&](void* pinned) {
        auto* const sums = static_cast<Index*>(pinned);
        sums[0] = 0;
        std::partial_sum(lengths.begin(), lengths.end(), sums + 1);
        context.stream().copy(offsets.data(), pinned, bytes, Direction::to_device);
    });
    const Kernel kernel{{output.data(), input.data(), offsets.data<Index>(),
                         static_cast<Index>(lengths.size()), static_cast<Index>(input.sizes()[1])}};
    kernels::launch(context.stream(), kernel, kernels::grid_for(context.facts(), kernel.rows * kernel.width));
}

// Calls `visit` with each row of the tiled matrix and its row of the data, as offsets in elements.
template <typename Visit>
void for_each_copy(Lengths lengths, std::size_t width, Visit visit) {
    std::size_t tiled = 0;
    for (std::size_t row = 0; row < lengths.size(); ++row) {
        for (std::uint32_t copy = 0; copy < lengths[row]; ++copy) visit(tiled++ * width, row * width);
    }
}

}  // namespace

std::int64_t total_of(Lengths lengths) {
    return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
}

Tensor forward(Method method, const Tensor& data, Lengths lengths) {
    Tensor output = output_for(method, data, std::ssize(lengths), total_of(lengths));
    if (output.count() == 0) return output;
    if (method != Method::row_copies) {
        launch_with_offsets<kernels::Tile>(output, data, lengths);
        return output;
    }
    const std::size_t width = data.sizes()[1];
    for_each_copy(lengths, width, [&](std::size_t to, std::size_t from) {
        data.context().stream().copy(output.data() + to, data.data() + from, width * sizeof(float),
                                     Direction::within_device);
    });
    return output;
}

Tensor gradient(Method method, const Tensor& tiled, Lengths lengths) {
    Tensor output = output_for(method, tiled, total_of(lengths), std::ssize(lengths));
    if (output.count() == 0) return output;
    if (method != Method::row_copies) {
        launch_with_offsets<kernels::TileGradient>(output, tiled, lengths);
        return output;
    }
    fill(output, 0);
    const auto width = static_cast<Index>(tiled.sizes()[1]);
    const kernels::Grid grid = kernels::grid_for(tiled.context().facts(), width);
    for_each_copy(lengths, width, [&](std::size_t from, std::size_t to) {
        float* const sum = output.data() + to;
        kernels::launch(
            tiled.context().stream(),
            kernels::MapDense{{Formula::Kind::add_scaled, 1}, sum, sum, tiled.data() + from, width}, grid);
    });
    return output;
}

Array forward(const Array& data, Lengths lengths) {
    const std::int64_t width = data.sizes[1];
    Array output{{total_of(lengths), width}};
    output.values.reserve(total_of(lengths) * width);
    auto row = data.values.begin();
    for (const std::uint32_t length : lengths) {
        for (std::uint32_t copy = 0; copy < length; ++copy)
            output.values.insert(output.values.end(), row, row + width);
        row += width;
    }
    return output;
}

Array gradient(const Array& tiled, Lengths lengths) {
    const std::size_t width = tiled.sizes[1];
    Array output = zeros({std::ssize(lengths), tiled.sizes[1]});
    auto value = tiled.values.begin();
    for (std::size_t row = 0; row < lengths.size(); ++row) {
        for (std::uint32_t copy = 0; copy < lengths[row]; ++copy) {
            for (std::size_t column = 0; column < width; ++column)
                output.values[row * width + column] += *value++;
        }
    }
    return output;
}

}  // namespace regress::tile
