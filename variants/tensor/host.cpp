#include "variants/tensor/host.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "util/errors.hpp"

namespace regress {

Array zeros(Shape sizes) {
    const std::int64_t count =
        std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies());
    return {std::move(sizes), std::vector<float>(count)};
}

Array random_array(Shape sizes, std::int64_t bound, stats::Random& random) {
    Array array = zeros(std::move(sizes));
    const auto choices = static_cast<std::uint64_t>(2 * bound + 1);
    for (float& value : array.values)
        value =
            static_cast<float>(static_cast<std::int64_t>((random.next() >> 32U) * choices >> 32U) - bound);
    return array;
}

Tensor upload(Context& context, const Array& array) {
    Tensor tensor(context, array.sizes);
    context.stream().copy(tensor.data(), array.values.data(), array.values.size() * sizeof(float),
                          Direction::to_device);
    context.stream().finish();
    return tensor;
}

// Follows the strides itself, so that no kernel has a part in its own check.
Array download(const Tensor& tensor) {
    Array array = zeros({tensor.sizes().begin(), tensor.sizes().end()});
    if (array.values.empty()) return array;
    std::int64_t extent = 1;
    for (std::size_t axis = 0; axis < tensor.rank(); ++axis)
        extent += (tensor.sizes()[axis] - 1) * tensor.strides()[axis];
    std::vector<float> memory(tensor.is_contiguous() ? 0 : extent);
    Stream& stream = tensor.context().stream();
    stream.copy(memory.empty() ? array.values.data() : memory.data(), tensor.data(), extent * sizeof(float),
                Direction::to_host);
    stream.finish();
    if (memory.empty()) return array;

    for (std::int64_t index = 0; index < tensor.count(); ++index) {
        std::int64_t offset = 0;
        std::int64_t rest = index;
        for (std::size_t axis = tensor.rank(); axis-- > 0; rest /= tensor.sizes()[axis])
            offset += rest % tensor.sizes()[axis] * tensor.strides()[axis];
        array.values[index] = memory[offset];
    }
    return array;
}

void expect_equal(const Tensor& tensor, const Array& expected, std::string_view what, float tolerance) {
    const Array got = download(tensor);
    if (got.sizes != expected.sizes) {
        throw Failure(fmt::format("{} has the sizes ({}), not ({})", what, fmt::join(got.sizes, ", "),
                                  fmt::join(expected.sizes, ", ")));
    }
    float reach = 0;
    if (tolerance > 0) {
        for (const float value : expected.values) reach = std::max(reach, tolerance * std::abs(value));
    }
    for (std::size_t i = 0; i < got.values.size(); ++i) {
        const bool near = std::abs(got.values[i] - expected.values[i]) <= reach;  // false for NaN
        if (!near)
            throw Failure(
                fmt::format("element {} of {} is {}, not {}", i, what, got.values[i], expected.values[i]));
    }
}

}  // namespace regress
