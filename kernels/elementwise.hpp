#pragma once

#include <array>
#include <cstdint>

#include "kernels/thread.hpp"

namespace regress::kernels {

// What becomes of the elements a and b.
struct Formula {
    enum class Kind : std::uint8_t { fill, copy, add_scaled, multiply, relu, where_positive };

    Kind kind;
    float scalar = 0;

    // Gives `loop` the formula as a function, so that no loop has a switch inside.
    template <typename Loop>
    REGRESS_ANYWHERE void drive(Loop loop) const {
        const float s = scalar;
        switch (kind) {
            case Kind::fill: return loop([s](const float*, const float*) { return s; });
            case Kind::copy: return loop([](const float* a, const float*) { return *a; });
            case Kind::add_scaled: return loop([s](const float* a, const float* b) { return *a + s * *b; });
            case Kind::multiply: return loop([](const float* a, const float* b) { return *a * *b; });
            case Kind::relu: return loop([](const float* a, const float*) { return *a > 0 ? *a : 0.0F; });
            case Kind::where_positive:
                return loop([](const float* a, const float* b) {
                    const float value = *a;
                    return *b > 0 ? value : 0.0F;
                });
        }
    }
};

// For operands that are laid out alike, without gaps. The output may be one of the inputs.
struct MapDense {
    Formula formula;
    float* output;
    const float* a;
    const float* b;
    Index count;

    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        formula.drive([&](auto apply) {
            for (Index i = thread.first(); i < count; i += thread.step()) output[i] = apply(a + i, b + i);
        });
    }
};

// For any layouts. Axis 0 is the innermost.
struct MapStrided {
    static constexpr Index most_axes = 8;

    struct Axis {
        Index size;
        Index output_stride;
        Index a_stride;
        Index b_stride;
    };

    MapDense operands;
    Index rank;
    std::array<Axis, most_axes> axes;

    // The operands, moved to element `index` of the axes from `first_axis` outwards.
    [[nodiscard]] REGRESS_ANYWHERE MapDense at(Index index, Index first_axis) const {
        MapDense moved = operands;
        for (Index each = first_axis; each < rank; ++each) {
            const Axis axis = axes[each];
            const Index position = index % axis.size;
            index /= axis.size;
            moved.output += std::uint64_t{position} * axis.output_stride;
            moved.a += std::uint64_t{position} * axis.a_stride;
            moved.b += std::uint64_t{position} * axis.b_stride;
        }
        return moved;
    }

    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        operands.formula.drive([&](auto apply) {
            for (Index i = thread.first(); i < operands.count; i += thread.step()) {
                const MapDense element = at(i, 0);
                *element.output = apply(element.a, element.b);
            }
        });
    }
};

}  // namespace regress::kernels
