// One launch, however many inputs there are.
#include <bit>

#include "kernels/launch.hpp"
#include "variants/cat/launchers.hpp"

namespace regress::cat {
namespace {

using kernels::Strip;

// Fills `strips` and the kernel's other arguments. Returns the grid.
template <typename Kernel>
kernels::Grid lay_out(const Operands& operands, Kernel& kernel, Strip* strips) {
    using kernels::Index;
    const Tensor& output = *operands.output;
    const auto inner = static_cast<Index>(output.strides()[operands.axis]);
    const Index lanes = std::bit_floor(kernels::lanes_for(output.context().facts()));
    const int block_bits = std::countr_zero(lanes * Kernel::floats_a_thread);

    Strip* next = strips;
    Index column = 0;
    Index blocks = 0;
    for (const Tensor& input : operands.inputs) {
        if (input.count() == 0) continue;
        const Index width = static_cast<Index>(input.sizes()[operands.axis]) * inner;
        *next++ = {input.data(), column, width, blocks};
        column += width;
        blocks += ((static_cast<Index>(input.count()) - 1) >> block_bits) + 1;
    }
    kernel.output = output.data();
    kernel.columns = static_cast<Index>(output.sizes()[operands.axis]) * inner;
    kernel.rows = static_cast<Index>(output.count()) / kernel.columns;
    kernel.strips = static_cast<Index>(next - strips);
    return {blocks, lanes};
}

template <typename Kernel>
bool launch_if_they_fit(const Operands& operands) {
    Kernel kernel;
    if (operands.inputs.size() > kernel.table.size()) return false;
    const kernels::Grid grid = lay_out(operands, kernel, kernel.table.data());
    kernels::launch(operands.output->context().stream(), kernel, grid);
    return true;
}

}  // namespace

void launch_tuned(const Operands& operands) {
    if (launch_if_they_fit<kernels::CatFew>(operands) || launch_if_they_fit<kernels::CatMany>(operands))
        return;
    Context& context = operands.output->context();
    const std::size_t bytes = operands.inputs.size() * sizeof(Strip);
    const std::shared_ptr<void> uploaded = context.allocate(context.facts().is_host ? 0 : bytes);
    context.staging().lend(bytes, [&](void* pinned) {
        kernels::CatAny kernel{.table = static_cast<Strip*>(uploaded ? uploaded.get() : pinned)};
        const kernels::Grid grid = lay_out(operands, kernel, static_cast<Strip*>(pinned));
        if (uploaded)
            context.stream().copy(uploaded.get(), pinned, kernel.strips * sizeof(Strip),
                                  Direction::to_device);
        kernels::launch(context.stream(), kernel, grid);
    });
}

}  // namespace regress::cat
