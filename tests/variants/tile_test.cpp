#include "tests/kernels/devices.hpp"
#include "tests/kernels/emulated_runtime.hpp"
#include "tests/support/catch.hpp"
#include "variants/tile/lengths_tile.hpp"

using namespace regress;
using namespace regress::stats;

namespace {

constexpr std::array tile_methods{tile::Method::row_copies, tile::Method::gather, tile::Method::realloc};
constexpr std::array<std::uint32_t, 4> example_lengths{0, 1, 3, 2};

}  // namespace

TEST_CASE("the references for tile repeat and sum rows") {
    CHECK(tile::forward({{4, 1}, {1, 2, 3, 4}}, example_lengths).values ==
          std::vector<float>{2, 3, 3, 3, 4, 4});
    CHECK(tile::gradient({{6, 1}, {1, 2, 3, 4, 5, 6}}, example_lengths).values ==
          std::vector<float>{0, 1, 9, 11});
}

TEST_CASE("tile and its gradient are right at any size", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        Random random(1);
        for (const std::int64_t rows : {0, 1, 5, 40}) {
            for (const std::int64_t width : {0, 1, 2, 3, 7, 13, 64, 101}) {
                std::vector<std::uint32_t> lengths(rows);
                for (std::uint32_t& length : lengths)
                    length = width == 3 ? 0 : static_cast<std::uint32_t>(random.below(9));
                const Array data = random_array({rows, width}, 1000, random);
                const Array tiled = random_array({tile::total_of(lengths), width}, 1000, random);
                for (const tile::Method method : tile_methods) {
                    CAPTURE(rows, width, method);
                    CHECK_NOTHROW(expect_equal(tile::forward(method, upload(context, data), lengths),
                                               tile::forward(data, lengths), "the output"));
                    CHECK_NOTHROW(expect_equal(tile::gradient(method, upload(context, tiled), lengths),
                                               tile::gradient(tiled, lengths), "the gradient"));
                }
            }
        }
    });
}

TEST_CASE("each way of tile copies and allocates what it says") {
    Context context(emulation::back_end().open(0));
    const Tensor data = upload(context, zeros({4, 2}));
    const auto work_of = [&](tile::Method method) {
        tile::forward(method, data, example_lengths);
        context.stream().finish();
        const emulation::Totals before = emulation::totals();
        tile::forward(method, data, example_lengths);
        const emulation::Totals after = emulation::totals();
        return std::vector{after.copies - before.copies, after.launches - before.launches,
                           after.allocations - before.allocations};
    };
    CHECK(work_of(tile::Method::row_copies) == std::vector<std::size_t>{6, 0, 0});
    CHECK(work_of(tile::Method::gather) == std::vector<std::size_t>{1, 1, 0});
    CHECK(work_of(tile::Method::realloc) == std::vector<std::size_t>{1, 1, 1});
}

TEST_CASE("tile refuses indices past 32 bits and lengths that do not fit") {
    Context context(emulation::back_end().open(0));
    const Tensor data(context, Shape{2, 1});
    for (const tile::Method method : tile_methods) {
        CHECK_THROWS_WITH(tile::forward(method, data, std::array{0xFFFFFFFFU, 2U}),
                          has("too many for 32-bit indices"));
        CHECK_THROWS_WITH(tile::forward(method, data, example_lengths), has("4 rows"));
        CHECK_THROWS_WITH(tile::gradient(method, data, example_lengths), has("6 rows"));
    }
}
