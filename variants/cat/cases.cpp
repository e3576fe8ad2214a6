#include "variants/cat/cases.hpp"

#include <fmt/core.h>

#include "stats/random.hpp"
#include "util/strings.hpp"

namespace regress::cat {

std::string CatCase::name() const {
    std::vector<std::string> parts;
    parts.reserve(sizes.size());
    for (const Size& size : sizes)
        parts.push_back(size.low == size.high ? std::to_string(size.low)
                                              : fmt::format("{}to{}", size.low, size.high));
    return fmt::format("{}-n{}-axis{}{}", join(parts, "x"), inputs, axis, beside_uploads ? "-uploads" : "");
}

std::vector<Shape> CatCase::shapes() const {
    stats::Random random(44833);
    std::vector<Shape> all(inputs);
    for (Shape& shape : all) {
        for (const Size& size : sizes)
            shape.push_back(size.low + static_cast<std::int64_t>(random.below(size.high - size.low + 1)));
    }
    return all;
}

const std::vector<CatCase>& cases() {
    using Range = CatCase::Size;
    static const std::vector<CatCase> all{
        {{1, 1, 1}, 2, 0, true},
        {{512, 512, 2}, 2, 1, true},
        {{128, 1024, 2}, 2, 1, true},
        {{1024, 1024, 2}, 2, 0},
        {{1025, 1023, 2}, 2, 1},
        {{1024, 1024, 2}, 2, 2},
        {{Range(64, 128), 111, 65}, 5, 0},
        {{96, Range(64, 128), 64}, 5, 1},
        {{128, 64, Range(64, 128)}, 5, 2},
        {{Range(32, 64), 32, 64}, 50, 0},
        {{32, Range(32, 64), 64}, 50, 1},
        {{33, 65, Range(32, 64)}, 50, 2},
        {{64, 32, 4, 16, 32}, 2, 2},
        {{16, 32, 4, 16, 32}, 8, 2},
        {{9, 31, 5, 15, 33}, 17, 4},
        {{Range(1, 10000)}, 100, 0},
        {{Range(1, 1000)}, 1000, 0},
        {{Range(1, 500)}, 2000, 0},
        {{Range(1, 300)}, 3000, 0},
        {.sizes = {32, 32, 2}, .inputs = 2, .axis = 1, .beside_uploads = true},
    };
    return all;
}

}  // namespace regress::cat
