#include "variants/cat/concatenate.hpp"

#include <fmt/format.h>

#include "kernels/cat.hpp"
#include "results/errors.hpp"
#include "variants/cat/launchers.hpp"
#include "variants/tensor/elementwise.hpp"

namespace regress::cat {
namespace {

struct Survey {
    SizesAndStrides output;
    bool all_contiguous;
};

[[noreturn]] void refuse_pair(const Tensor& first, const Tensor& other, std::size_t axis) {
    if (first.dtype() != other.dtype()) throw Failure("cannot concatenate tensors of different types");
    throw Failure(fmt::format("cannot concatenate the sizes ({}) and ({}) on axis {}",
                              fmt::join(first.sizes(), ", "), fmt::join(other.sizes(), ", "), axis));
}

Survey survey(std::span<const Tensor> inputs, std::size_t axis) {
    if (inputs.empty()) throw Failure("there is nothing to concatenate");
    const Tensor& first = inputs.front();
    const Sizes sizes = first.sizes();
    const DType dtype = first.dtype();
    if (axis >= sizes.size()) refuse_pair(first, first, axis);
    std::int64_t length = 0;
    bool all_contiguous = true;
    for (const Tensor& input : inputs) {
        const Sizes own = input.sizes();
        if (own.size() != sizes.size() || input.dtype() != dtype) refuse_pair(first, input, axis);
        for (std::size_t each = 0; each < sizes.size(); ++each) {
            if (each != axis && own[each] != sizes[each]) refuse_pair(first, input, axis);
        }
        length += own[axis];
        all_contiguous = all_contiguous && input.is_contiguous();
    }
    Survey found{first.dimensions(), all_contiguous};
    found.output.set(axis, length, 0);
    return found;
}

void copy_one_by_one(const Operands& operands) {
    std::int64_t offset = 0;
    for (const Tensor& input : operands.inputs) {
        const std::int64_t length = input.sizes()[operands.axis];
        copy_into(operands.output->narrow(operands.axis, offset, length), input);
        offset += length;
    }
}

}  // namespace

Tensor concatenate(Method method, std::span<const Tensor> inputs, std::size_t axis) {
    const Survey found = survey(inputs, axis);
    Tensor output(inputs.front().context(), found.output.sizes(), inputs.front().dtype());
    if (output.count() == 0) return output;

    const Operands operands{&output, inputs, axis};
    if (!found.all_contiguous || (method != Method::tuned && output.rank() > kernels::CatOutput::most_axes)) {
        copy_one_by_one(operands);
        return output;
    }
    switch (method) {
        case Method::pinned: launch_pinned(operands); break;
        case Method::by_value: launch_by_value(operands); break;
        case Method::spilled: launch_spilled(operands); break;
        case Method::tuned: launch_tuned(operands); break;
    }
    return output;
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
