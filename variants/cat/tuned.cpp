// One pass over the inputs and one launch, however many there are.
#include <bit>
#include <functional>
#include <numeric>

#include "kernels/launch.hpp"
#include "variants/cat/launchers.hpp"
#include "variants/cat/output_for.hpp"

namespace regress::cat {
namespace {

using kernels::Strip;

// Writes the table to `strips`, which `kernel` reads once `deliver` has been called.
template <typename Kernel, typename Deliver>
Tensor join(std::span<const Tensor> inputs, std::size_t axis, Kernel& kernel, Strip* strips,
            Deliver deliver) {
    using kernels::Index;
    const Context& context = inputs.front().context();
    const Sizes after_axis = inputs.front().sizes().subspan(axis + 1);
    const auto inner = static_cast<Index>(
        std::accumulate(after_axis.begin(), after_axis.end(), std::int64_t{1}, std::multiplies()));
    const Index lanes = std::bit_floor(kernels::lanes_for(context.facts()));
    const int block_bits = std::countr_zero(lanes * Kernel::floats_a_thread);

    Strip* next = strips;
    Index columns = 0;
    Index blocks = 0;
    // Should these sums wrap round, `output_for` refuses the output.
    Output found = output_for(inputs, axis, [&](const Tensor& input, std::int64_t length) {
        if (input.count() == 0) return;
        const Index width = static_cast<Index>(length) * inner;
        *next++ = {input.data(), columns, width, blocks};
        columns += width;
        blocks += ((static_cast<Index>(input.count()) - 1) >> block_bits) + 1;
    });
    if (!found.all_contiguous) {
        copy_one_by_one({&found.output, inputs, axis});
    } else if (columns > 0) {
        kernel.output = found.output.data();
        kernel.rows = static_cast<Index>(found.output.count()) / columns;
        kernel.columns = columns;
        kernel.strips = static_cast<Index>(next - strips);
        deliver();
        kernels::launch(context.stream(), kernel, {blocks, lanes});
    }
    return std::move(found.output);
}

template <typename Kernel>
Tensor join_by_value(std::span<const Tensor> inputs, std::size_t axis) {
    Kernel kernel;
    return join(inputs, axis, kernel, kernel.table.data(), [] {});
}

template <typename Kernel>
constexpr std::size_t room_in = std::tuple_size_v<decltype(Kernel::table)>;

}  // namespace

Tensor concatenate_tuned(std::span<const Tensor> inputs, std::size_t axis) {
    if (inputs.size() <= room_in<kernels::CatFew>) return join_by_value<kernels::CatFew>(inputs, axis);
    if (inputs.size() <= room_in<kernels::CatMany>) return join_by_value<kernels::CatMany>(inputs, axis);

    Context& context = inputs.front().context();
    const std::size_t bytes = inputs.size() * sizeof(Strip);
    const std::shared_ptr<void> uploaded = context.allocate(context.facts().is_host ? 0 : bytes);
    Tensor output;
    context.staging().lend(bytes, [&](void* pinned) {
        kernels::CatAny kernel{.table = static_cast<Strip*>(uploaded ? uploaded.get() : pinned)};
        output = join(inputs, axis, kernel, static_cast<Strip*>(pinned), [&] {
            if (uploaded)
                context.stream().copy(uploaded.get(), pinned, kernel.strips * sizeof(Strip),
                                      Direction::to_device);
        });
    });
    return output;
}

}  // namespace regress::cat
