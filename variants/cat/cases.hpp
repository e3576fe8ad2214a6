#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "variants/tensor/tensor.hpp"

namespace regress::cat {

struct CatCase {
    // A size, or a range from which each input draws its own.
    struct Size {
        Size(std::int64_t size) : low(size), high(size) {}
        Size(std::int64_t from, std::int64_t to) : low(from), high(to) {}

        std::int64_t low;
        std::int64_t high;
    };

    std::vector<Size> sizes;
    std::size_t inputs;
    std::size_t axis;
    bool is_short = false;
    bool beside_uploads = false;

    // "64to128x111x65-n5-axis0"
    [[nodiscard]] std::string name() const;

    // The same every time, and the same as configs/pytorch/cat_cases.py draws.
    [[nodiscard]] std::vector<Shape> shapes() const;
};

// The 19 of PyTorch's operator benchmark, then one beside other uploads.
const std::vector<CatCase>& cases();

}  // namespace regress::cat
