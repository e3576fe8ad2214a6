#include "tests/kernels/devices.hpp"
#include "tests/kernels/emulated_runtime.hpp"
#include "tests/support/catch.hpp"
#include "variants/cat/cases.hpp"
#include "variants/cat/concatenate.hpp"

using namespace regress;
using namespace regress::stats;

namespace {

constexpr std::array cat_methods{cat::Method::pinned, cat::Method::by_value, cat::Method::spilled,
                                 cat::Method::tuned};

// Its first element lies `shift` floats past an aligned address.
Tensor upload_shifted(Context& context, const Array& array, std::int64_t shift) {
    Array longer = zeros({shift + std::ssize(array.values)});
    std::ranges::copy(array.values, longer.values.begin() + shift);
    return upload(context, longer).narrow(0, shift, std::ssize(array.values)).reshape(array.sizes);
}

void check_cat(Context& context, const std::vector<Shape>& shapes, std::size_t axis, bool aligned = true) {
    CAPTURE(shapes.size(), shapes.front(), axis, aligned);
    Random random(shapes.size());
    std::vector<Array> arrays;
    std::vector<Tensor> inputs;
    for (const Shape& shape : shapes) {
        const Array& array = arrays.emplace_back(random_array(shape, 1 << 23, random));
        inputs.push_back(
            upload_shifted(context, array, aligned ? 0 : static_cast<std::int64_t>(random.below(4))));
    }
    const Array expected = cat::concatenate(arrays, axis);
    for (const cat::Method method : cat_methods) {
        CAPTURE(method);
        CHECK_NOTHROW(expect_equal(cat::concatenate(method, inputs, axis), expected, "the output"));
    }
}

// Some are empty.
std::vector<Shape> varied_shapes(const Shape& shape, std::size_t axis, std::size_t count, std::int64_t unit,
                                 Random& random) {
    std::vector<Shape> shapes(count, shape);
    for (Shape& each : shapes) each[axis] = unit * static_cast<std::int64_t>(random.below(6));
    return shapes;
}

}  // namespace

TEST_CASE("the reference for cat joins along an axis") {
    const std::vector<Array> inputs{{{2, 1}, {1, 4}}, {{2, 2}, {2, 3, 5, 6}}};
    const Array joined = cat::concatenate(inputs, 1);
    CHECK(joined.sizes == Shape{2, 3});
    CHECK(joined.values == std::vector<float>{1, 2, 3, 4, 5, 6});
}

TEST_CASE("cat is right on every axis of ranks 1 to 6 at any alignment", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        Random random(1);
        for (std::size_t rank = 1; rank <= 6; ++rank) {
            for (std::size_t axis = 0; axis < rank; ++axis) {
                for (const std::int64_t unit : {1, 2, 4}) {
                    Shape shape(rank);
                    for (std::int64_t& size : shape) size = static_cast<std::int64_t>(1 + random.below(4));
                    check_cat(context, varied_shapes(shape, axis, 1 + random.below(4), unit, random), axis,
                              random.coin());
                }
            }
        }
    });
}

TEST_CASE("cat is right on either side of each batch size", "[device]") {
    on_each_device(Weight::heavy, [](Context& context) {
        Random random(1);
        for (const std::size_t count : {1, 8, 9, 128, 129, 160, 161, 1024, 1025, 3000}) {
            check_cat(context, std::vector(count, Shape{3}), 0);
            check_cat(context, varied_shapes({2, 0, 3}, 1, count, 1, random), 1, false);
        }
    });
}

TEST_CASE("cat takes empty inputs", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        check_cat(context, {{0}}, 0);
        check_cat(context, {{2, 0}, {2, 0}}, 1);
        check_cat(context, {{0, 3}, {0, 2}}, 1);
        check_cat(context, {{3, 0}, {2, 0}}, 0);
        check_cat(context, {{2, 0}, {2, 3}, {2, 0}}, 1);
        check_cat(context, std::vector(200, Shape{0}), 0);
    });
}

TEST_CASE("cat is right on outputs large enough for threads", "[device]") {
    on_each_device(Weight::heavy, [](Context& context) {
        Random random(1);
        for (const std::int64_t width : {1, 2, 3, 4, 19})
            check_cat(context, std::vector(2, Shape{60001 / width, width}), 1, width == 2);
        check_cat(context, {{70001}, {3}, {50000}}, 0, false);
        check_cat(context, {{3, 20011}, {3, 20000}}, 1);
        check_cat(context, varied_shapes({101, 0}, 1, 40, 11, random), 1, false);
        check_cat(context, varied_shapes({67, 0}, 1, 7, 101, random), 1);
    });
}

TEST_CASE("cat takes inputs that are not contiguous", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        const Tensor square = upload(context, {{2, 2}, {1, 2, 3, 4}});
        for (const cat::Method method : cat_methods) {
            const Tensor joined = cat::concatenate(method, std::vector{square, square.permute({1, 0})}, 1);
            CHECK(download(joined).values == std::vector<float>{1, 2, 1, 3, 3, 4, 2, 4});
        }
    });
}

TEST_CASE("calls of cat that are in flight together keep their own tables", "[device]") {
    on_each_device(Weight::heavy, [](Context& context) {
        for (const cat::Method method : {cat::Method::pinned, cat::Method::tuned}) {
            Random random(1);
            const Array values = random_array({2 * Staging::buffers_a_size + 9}, 1000, random);
            const Tensor source = upload(context, values);
            std::vector<Tensor> outputs;
            outputs.reserve(source.count());
            for (std::int64_t i = 0; i < source.count(); ++i)
                outputs.push_back(cat::concatenate(method, std::vector(170, source.narrow(0, i, 1)), 0));
            for (std::size_t i = 0; i < outputs.size(); ++i)
                REQUIRE(download(outputs[i]).values == std::vector(170, values.values[i]));
        }
    });
}

TEST_CASE("each way of cat launches and uploads what it says") {
    Context context(emulation::back_end().open(1));
    const auto work_of = [&](cat::Method method, std::size_t count, const Shape& shape) {
        const std::vector inputs(count, upload(context, zeros(shape)));
        const emulation::Totals before = emulation::totals();
        cat::concatenate(method, inputs, 0);
        context.stream().finish();
        return std::pair<int, int>(emulation::totals().launches - before.launches,
                                   emulation::totals().copies - before.copies);
    };
    CHECK(work_of(cat::Method::pinned, 1024, {1}) == std::pair(1, 1));
    CHECK(work_of(cat::Method::pinned, 1025, {1}) == std::pair(2, 2));
    CHECK(work_of(cat::Method::by_value, 128, {1}) == std::pair(1, 0));
    CHECK(work_of(cat::Method::by_value, 131, {1}) == std::pair(2, 0));
    const kernels::Grid grid = emulation::totals().last_grid;
    CHECK(std::vector{grid.blocks, grid.lanes, grid.rows} ==
          std::vector{2 * context.facts().multiprocessors, 512U, 3U});
    CHECK(work_of(cat::Method::spilled, 3, {1, 1, 1, 1, 2}) == std::pair(3, 0));
    CHECK(work_of(cat::Method::tuned, 3000, {1}) == std::pair(1, 1));
    CHECK(work_of(cat::Method::tuned, 3, {1, 1, 1, 1, 4097}) == std::pair(1, 0));
    CHECK(emulation::totals().last_grid.blocks == 6);
}

TEST_CASE("cat refuses indices past 32 bits and inputs that do not fit", "[device]") {
    on_each_device(Weight::heavy, [](Context& context) {
        const Tensor large(context, Shape{1 << 20});
        const Tensor matrix(context, Shape{2, 3});
        for (const cat::Method method : cat_methods) {
            for (const std::size_t count : {2048, 4097})
                CHECK_THROWS_WITH(cat::concatenate(method, std::vector(count, large), 0),
                                  has("too many for 32-bit indices"));
            CHECK_THROWS_WITH(cat::concatenate(method, {}, 0), has("nothing"));
            CHECK_THROWS_WITH(cat::concatenate(method, std::vector{matrix}, 2), has("no axis 2"));
            CHECK_THROWS_WITH(cat::concatenate(method, std::vector{matrix, large}, 0),
                              has("(2, 3) and (1048576)"));
            CHECK_THROWS_WITH(cat::concatenate(method, std::vector{matrix, matrix.narrow(1, 0, 2)}, 0),
                              has("(2, 3) and (2, 2)"));
            CHECK_THROWS_WITH(
                cat::concatenate(method, std::vector{matrix, Tensor(context, Shape{2, 3}, DType::int32)}, 0),
                has("types"));
        }
    });
}

TEST_CASE("a case of cat draws each input's size from its range") {
    REQUIRE(cat::cases().size() == 20);
    const cat::CatCase& chosen = cat::cases()[7];
    CHECK(chosen.name() == "96x64to128x64-n5-axis1");
    std::int64_t length = 0;
    for (const Shape& shape : chosen.shapes()) length += shape[1];
    CHECK(length == 431);  // recorded baselines depend on the draws
}
