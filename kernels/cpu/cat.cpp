#include <cstring>

#include "kernels/cpu/run.hpp"

namespace regress::cpu {
namespace {

// The three kernels differ only in where `input` finds its record.
template <typename Kernel>
void copy_each_input(const Kernel& kernel, kernels::Grid grid) {
    const kernels::CatOutput& output = kernel.output;
    const std::size_t inner = output.strides[output.axis];
    const std::size_t output_width = output.sizes[output.axis] * inner;
    for (kernels::Index row = 0; row < grid.rows; ++row) {
        const kernels::CatInput input = kernel.input(row);
        const std::size_t width = input.length * inner;
        for (std::size_t from = 0, to = input.offset * inner; from < input.elements;
             from += width, to += output_width)
            std::memcpy(output.data + to, input.data + from, width * sizeof(float));
    }
}

}  // namespace

void run(const kernels::CatStaged& kernel, kernels::Grid grid, Processor& /*processor*/) {
    copy_each_input(kernel, grid);
}

void run(const kernels::CatByValue& kernel, kernels::Grid grid, Processor& /*processor*/) {
    copy_each_input(kernel, grid);
}

void run(const kernels::CatSpilled& kernel, kernels::Grid grid, Processor& /*processor*/) {
    copy_each_input(kernel, grid);
}

}  // namespace regress::cpu
