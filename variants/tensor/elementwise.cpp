#include "variants/tensor/elementwise.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/launch.hpp"
#include "util/errors.hpp"

namespace regress {
namespace {

using kernels::MapStrided;
using kernels::to_index;

bool continues(const MapStrided::Axis& inner, const MapStrided::Axis& outer) {
    return outer.output_stride == inner.output_stride * inner.size &&
           outer.a_stride == inner.a_stride * inner.size && outer.b_stride == inner.b_stride * inner.size;
}

// Takes the axes in the order that the output has them in memory, and joins those that are one run in all
// three.
void set_axes(MapStrided& kernel, const Tensor& output, const Tensor& a, const Tensor& b) {
    for (std::int64_t last_stride = 0;;) {
        std::size_t next = output.rank();
        for (std::size_t axis = 0; axis < output.rank(); ++axis) {
            const std::int64_t stride = output.strides()[axis];
            const bool sooner = next == output.rank() || stride < output.strides()[next];
            if (output.sizes()[axis] > 1 && stride > last_stride && sooner) next = axis;
        }
        if (next == output.rank()) return;
        last_stride = output.strides()[next];
        const MapStrided::Axis axis{to_index(output.sizes()[next]), to_index(last_stride),
                                    to_index(a.strides()[next]), to_index(b.strides()[next])};
        if (kernel.rank > 0 && continues(kernel.axes[kernel.rank - 1], axis)) {
            kernel.axes[kernel.rank - 1].size *= axis.size;
        } else if (kernel.rank < MapStrided::most_axes) {
            kernel.axes[kernel.rank++] = axis;
        } else {
            throw Failure(fmt::format("these layouts differ on more than {} axes", MapStrided::most_axes));
        }
    }
}

}  // namespace

void map_into(const Tensor& output, Formula formula, const Tensor& a, const Tensor& b) {
    for (const Tensor* input : {&a, &b}) {
        if (!std::ranges::equal(input->sizes(), output.sizes())) {
            throw Failure(fmt::format("the sizes ({}) and ({}) differ", fmt::join(input->sizes(), ", "),
                                      fmt::join(output.sizes(), ", ")));
        }
    }
    const Context& context = output.context();
    const kernels::MapDense dense{formula, output.data(), a.data(), b.data(), to_index(output.count())};
    const kernels::Grid grid = kernels::grid_for(context.facts(), dense.count);
    if (!output.is_contiguous() || !a.is_contiguous() || !b.is_contiguous()) {
        MapStrided strided{dense};
        set_axes(strided, output, a, b);
        const MapStrided::Axis& inner = strided.axes[0];
        if (strided.rank > 1 || inner.output_stride != 1 || inner.a_stride != 1 || inner.b_stride != 1) {
            kernels::launch(context.stream(), strided, grid);
            return;
        }
    }
    kernels::launch(context.stream(), dense, grid);
}

Tensor map(Formula formula, const Tensor& a, const Tensor& b) {
    Tensor output = a.empty_like();
    map_into(output, formula, a, b);
    return output;
}

Tensor contiguous_copy(const Tensor& input) {
    Tensor output(input.context(), input.sizes(), input.dtype());
    copy_into(output, input);
    return output;
}

}  // namespace regress
