#include "variants/dispatch/operators.hpp"

#include <fmt/format.h>

#include "util/errors.hpp"
#include "variants/dispatch/convolution.hpp"
#include "variants/dispatch/history.hpp"
#include "variants/tensor/elementwise.hpp"

namespace regress::dispatch::bare {
namespace {

Variable result_of(Tensor tensor, const Object& a, const Object& b) {
    return std::make_shared<Object>(std::move(tensor),
                                    a.type->heir != &plain_tensor ? a.type->heir : b.type->heir);
}

std::array<Tensor, 2> to_both(const Tensor& gradient) {
    return {gradient, gradient};
}

}  // namespace

Variables split(const Variable& input, std::int64_t parts) {
    const Tensor& whole = input->tensor;
    if (whole.rank() == 0 || parts < 1 || whole.sizes()[0] % parts != 0)
        throw Failure(fmt::format("cannot split the sizes ({}) into {} equal parts",
                                  fmt::join(whole.sizes(), ", "), parts));
    const std::int64_t length = whole.sizes()[0] / parts;
    Variables views;
    views.reserve(parts);
    for (std::int64_t part = 0; part < parts; ++part)
        views.push_back(std::make_shared<Object>(whole.narrow(0, part * length, length), input->type->heir));
    return views;
}

Variable multiply(const Variable& a, const Variable& b) {
    return result_of(map({Formula::Kind::multiply}, a->tensor, b->tensor), *a, *b);
}

Variable add(const Variable& a, const Variable& b) {
    Variable sum = result_of(regress::add(a->tensor, b->tensor), *a, *b);
    if (a->history || b->history) record(*sum, *a, b.get(), to_both);
    return sum;
}

Variable convolve(const Variable& images, const Variable& weights) {
    Variable output = result_of(convolution(images->tensor, weights->tensor), *images, *weights);
    if (!images->history && !weights->history) return output;
    record(*output, *images, weights.get(),
           [x = images->tensor, w = weights->tensor](const Tensor& gradient) {
               return std::array{convolution_input_gradient(gradient, x, w),
                                 convolution_weight_gradient(gradient, x)};
           });
    return output;
}

Variable add_in_place(const Variable& a, const Variable& b) {
    map_into(a->tensor, {Formula::Kind::add_scaled, 1}, a->tensor, b->tensor);
    if (a->history || b->history) record_in_place(*a, b.get(), to_both);
    return a;
}

Variable relu_in_place(const Variable& input) {
    map_into(input->tensor, {Formula::Kind::relu}, input->tensor, input->tensor);
    if (!input->history) return input;
    record_in_place(*input, nullptr, [result = input->tensor](const Tensor& gradient) {
        return std::array<Tensor, 2>{map({Formula::Kind::where_positive}, gradient, result)};
    });
    return input;
}

}  // namespace regress::dispatch::bare
