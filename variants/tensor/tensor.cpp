#include "variants/tensor/tensor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/launch.hpp"
#include "util/errors.hpp"

namespace regress {

Tensor::Tensor(Context& context, Sizes sizes, DType dtype, Allocation allocation)
    : dtype_(dtype), dimensions_(sizes.size()), context_(&context) {
    lay_out_contiguously(sizes);
    storage_ = context.allocate(kernels::to_index(count_) * sizeof(float), allocation);
    data_ = static_cast<float*>(storage_.get());
}

void Tensor::lay_out_contiguously(Sizes sizes) {
    count_ = 1;
    for (std::size_t axis = sizes.size(); axis-- > 0;) {
        dimensions_.set(axis, sizes[axis], count_);
        if (sizes[axis] < 0 || __builtin_mul_overflow(count_, sizes[axis], &count_))
            throw Failure(fmt::format("no tensor can have the sizes ({})", fmt::join(sizes, ", ")));
    }
}

void Tensor::update_summary() {
    count_ = 1;
    contiguous_ = true;
    for (std::size_t axis = rank(); axis-- > 0;) {
        contiguous_ = contiguous_ && (sizes()[axis] == 1 || strides()[axis] == count_);
        count_ *= sizes()[axis];
    }
    contiguous_ = contiguous_ || count_ == 0;
}

Tensor Tensor::narrow(std::size_t axis, std::int64_t start, std::int64_t length) const {
    if (axis >= rank() || start < 0 || length < 0 || length > sizes()[axis] - start) {
        throw Failure(fmt::format("cannot take {} from {} on axis {} of sizes ({})", length, start, axis,
                                  fmt::join(sizes(), ", ")));
    }
    Tensor view = *this;
    view.dimensions_.set(axis, length, strides()[axis]);
    view.update_summary();
    if (view.count_ > 0) view.data_ += start * strides()[axis];
    return view;
}

Tensor Tensor::permute(const std::vector<std::size_t>& axes) const {
    const auto once = [&](std::size_t axis) { return axis < rank() && std::ranges::count(axes, axis) == 1; };
    if (axes.size() != rank() || !std::ranges::all_of(axes, once))
        throw Failure(fmt::format("({}) is no order of {} axes", fmt::join(axes, ", "), rank()));
    Tensor view = *this;
    for (std::size_t axis = 0; axis < rank(); ++axis)
        view.dimensions_.set(axis, sizes()[axes[axis]], strides()[axes[axis]]);
    view.update_summary();
    return view;
}

Tensor Tensor::reshape(Sizes sizes) const {
    Tensor view = *this;
    view.dimensions_ = SizesAndStrides(sizes.size());
    view.lay_out_contiguously(sizes);
    if (!contiguous_ || view.count_ != count_) {
        throw Failure(fmt::format("cannot view {}sizes ({}) as ({})", contiguous_ ? "" : "non-contiguous ",
                                  fmt::join(this->sizes(), ", "), fmt::join(sizes, ", ")));
    }
    return view;
}

Tensor Tensor::empty_like() const {
    Tensor like(*context_, sizes(), dtype_);
    if (contiguous_) return like;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
        std::int64_t stride = 1;
        for (std::size_t other = 0; other < rank(); ++other) {
            const bool inside =
                strides()[other] < strides()[axis] || (strides()[other] == strides()[axis] && other > axis);
            if (inside) stride *= sizes()[other];
        }
        like.dimensions_.set(axis, sizes()[axis], stride);
    }
    like.update_summary();
    return like;
}

}  // namespace regress
