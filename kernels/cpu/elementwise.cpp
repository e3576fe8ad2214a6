#include "kernels/cpu/run.hpp"

namespace regress::cpu {

// Divides once for each run of the innermost axis, not for each element.
void run(const kernels::MapStrided& kernel, kernels::Grid /*grid*/, Processor& processor) {
    processor.vectorised([&] {
        const kernels::MapStrided::Axis inner = kernel.axes[0];
        const bool dense = inner.output_stride == 1 && inner.a_stride == 1 && inner.b_stride == 1;
        kernel.operands.formula.drive([&](auto apply) {
            for (kernels::Index line = 0; line < kernel.operands.count / inner.size; ++line) {
                const kernels::MapDense at = kernel.at(line, 1);
                if (dense) {
                    for (std::size_t i = 0; i < inner.size; ++i) at.output[i] = apply(at.a + i, at.b + i);
                    continue;
                }
                for (std::size_t i = 0; i < inner.size; ++i)
                    at.output[i * inner.output_stride] =
                        apply(at.a + i * inner.a_stride, at.b + i * inner.b_stride);
            }
        });
    });
}

}  // namespace regress::cpu
