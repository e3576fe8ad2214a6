#include <numeric>

#include "tests/kernels/devices.hpp"
#include "tests/support/catch.hpp"
#include "variants/tensor/elementwise.hpp"
#include "variants/tensor/host.hpp"

using namespace regress;
using namespace regress::stats;

namespace {

// Random values of these sizes, with the axes in any order in memory, and gaps.
Tensor scrambled(Context& context, const Shape& sizes, Random& random) {
    std::vector<std::size_t> axes(sizes.size());
    std::iota(axes.begin(), axes.end(), 0);
    for (std::size_t i = 1; i < axes.size(); ++i) std::swap(axes[i], axes[random.below(i + 1)]);
    Shape stored(sizes.size());
    for (std::size_t i = 0; i < axes.size(); ++i) stored[axes[i]] = sizes[i] + (random.below(4) == 0 ? 1 : 0);
    Tensor tensor = upload(context, random_array(stored, 100, random)).permute(axes);
    for (std::size_t i = 0; i < axes.size(); ++i)
        tensor = tensor.narrow(i, tensor.sizes()[i] - sizes[i], sizes[i]);
    return tensor;
}

float by_formula(Formula::Kind kind, float a, float b) {
    const std::array<float, 6> results{3, a, a + 3 * b, a * b, std::max(a, 0.0F), b > 0 ? a : 0};
    return results.at(static_cast<std::size_t>(kind));
}

}  // namespace

TEST_CASE("views share memory and follow their strides", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        const Tensor matrix = upload(context, {{2, 3}, {1, 2, 3, 4, 5, 6}});
        CHECK(download(matrix.permute({1, 0})).values == std::vector<float>{1, 4, 2, 5, 3, 6});
        CHECK(download(matrix.narrow(1, 1, 2)).values == std::vector<float>{2, 3, 5, 6});
        CHECK(matrix.narrow(0, 1, 1).is_contiguous());
        CHECK(!matrix.narrow(1, 1, 2).is_contiguous());
        CHECK(matrix.permute({1, 0}).empty_like().strides()[0] == 1);
        fill(matrix.reshape(Shape{3, 2}).narrow(1, 0, 1), 0);
        CHECK(download(matrix).values == std::vector<float>{0, 2, 0, 4, 0, 6});
    });
}

TEST_CASE("every formula is right in any layouts", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        Random random(1);
        for (std::size_t trial = 0; trial < 210; ++trial) {
            Shape sizes(trial % 7);
            for (std::int64_t& size : sizes)
                size = static_cast<std::int64_t>(trial % 50 == 49 ? 0 : 1 + random.below(4));
            const Formula formula{static_cast<Formula::Kind>(trial % 6), 3};
            const Tensor a = scrambled(context, sizes, random);
            const Tensor b = scrambled(context, sizes, random);
            Array expected = download(a);
            const Array of_b = download(b);
            for (std::size_t i = 0; i < of_b.values.size(); ++i)
                expected.values[i] = by_formula(formula.kind, expected.values[i], of_b.values[i]);

            CAPTURE(trial, sizes);
            const Tensor output = scrambled(context, sizes, random);
            map_into(output, formula, a, b);
            CHECK_NOTHROW(expect_equal(output, expected, "the given output"));
            CHECK_NOTHROW(expect_equal(map(formula, a, b), expected, "a new output"));
        }
    });
}

TEST_CASE("tensors refuse what they cannot do") {
    Context context(std::move(emulated_devices().front()));
    const Tensor matrix(context, Shape{2, 3});
    CHECK_THROWS_WITH(Tensor(context, Shape{1 << 16, 1 << 15}), has("2147483648 elements are too many"));
    CHECK_THROWS_WITH(Tensor(context, Shape{1 << 16, 1 << 16, 1}), has("4294967296 elements are too many"));
    CHECK_THROWS_WITH(Tensor(context, Shape{1L << 40, 1L << 40}), has("no tensor can have"));
    CHECK_THROWS_WITH(Tensor(context, Shape{-1}), has("no tensor can have"));
    CHECK_THROWS_WITH(matrix.narrow(1, 2, 2), has("cannot take 2 from 2 on axis 1"));
    CHECK_THROWS_WITH(matrix.permute({0, 0}), has("no order"));
    CHECK_THROWS_WITH(matrix.reshape(Shape{5}), has("cannot view sizes (2, 3) as (5)"));
    CHECK_THROWS_WITH(matrix.permute({1, 0}).reshape(Shape{6}), has("non-contiguous"));
    CHECK_THROWS_WITH(add(matrix, matrix.permute({1, 0})), has("differ"));
    CHECK_THROWS_WITH(contiguous_copy(Tensor(context, Shape(9, 2)).permute({8, 7, 6, 5, 4, 3, 2, 1, 0})),
                      has("more than 8 axes"));
}
