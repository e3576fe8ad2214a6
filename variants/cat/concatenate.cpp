#include "variants/cat/concatenate.hpp"

#include "kernels/cat.hpp"
#include "variants/cat/launchers.hpp"
#include "variants/cat/output_for.hpp"

namespace regress::cat {

Tensor concatenate(Method method, std::span<const Tensor> inputs, std::size_t axis) {
    require_axis(inputs, axis);
    if (method == Method::tuned) return concatenate_tuned(inputs, axis);

    auto [output, all_contiguous] =
        output_for(inputs, axis, [](const Tensor& /*input*/, std::int64_t /*length*/) {});
    const Operands operands{&output, inputs, axis};
    if (!all_contiguous || output.count() == 0 || output.rank() > kernels::CatOutput::most_axes) {
        copy_one_by_one(operands);
    } else if (method == Method::pinned) {
        launch_pinned(operands);
    } else if (method == Method::by_value) {
        launch_by_value(operands);
    } else {
        launch_spilled(operands);
    }
    return std::move(output);
}

Array concatenate(std::span<const Array> inputs, std::size_t axis) {
    Array output{inputs.front().sizes};
    output.sizes[axis] = 0;
    std::size_t count = 0;
    for (const Array& input : inputs) {
        output.sizes[axis] += input.sizes[axis];
        count += input.values.size();
    }
    output.values.reserve(count);
    std::int64_t rows = 1;
    for (std::size_t each = 0; each < axis; ++each) rows *= output.sizes[each];
    for (std::int64_t row = 0; row < rows; ++row) {
        for (const Array& input : inputs) {
            const std::int64_t width = std::ssize(input.values) / rows;
            output.values.insert(output.values.end(), input.values.begin() + row * width,
                                 input.values.begin() + (row + 1) * width);
        }
    }
    return output;
}

}  // namespace regress::cat
