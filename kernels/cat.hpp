// PyTorch's concatenation kernel, and three ways to hand it its inputs. A row of the grid copies one input.
#pragma once

#include <array>
#include <cstddef>

#include "kernels/thread.hpp"

namespace regress::kernels {

struct CatInput {
    const float* data;
    Index offset;  // along the axis
    Index length;  // along the axis
    Index elements;
};

struct CatOutput {
    static constexpr Index most_axes = 4;

    float* data;
    Index rank;
    Index axis;
    std::array<Index, most_axes> sizes;
    std::array<Index, most_axes> strides;

    REGRESS_ANYWHERE void receive(const CatInput& input, const Thread& thread) const {
        float* const corner = data + std::size_t{input.offset} * strides[axis];
        for (Index i = thread.first(); i < input.elements; i += thread.step()) {
            Index rest = i;
            Index at = 0;
            for (Index each = rank - 1; each > 0; --each) {
                const Index size = each == axis ? input.length : sizes[each];
                at += rest % size * strides[each];
                rest /= size;
            }
            corner[at + rest * strides[0]] = input.data[i];
        }
    }
};

// Reads a table that was uploaded before the launch.
struct CatStaged {
    static constexpr Index batch = 1024;

    CatOutput output;
    const CatInput* table;

    [[nodiscard]] REGRESS_ANYWHERE CatInput input(Index row) const { return table[row]; }
    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        output.receive(input(thread.row), thread);
    }
};

// Carries the table among its arguments.
struct CatByValue {
    static constexpr Index batch = 128;

    CatOutput output;
    std::array<const float*, batch> data;
    std::array<Index, batch> offsets;
    std::array<Index, batch> lengths;
    std::array<Index, batch> elements;

    [[nodiscard]] REGRESS_ANYWHERE CatInput input(Index row) const {
        return {data[row], offsets[row], lengths[row], elements[row]};
    }
    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        output.receive(input(thread.row), thread);
    }
};

// By value, but each thread copies the table to its private memory before it looks inside.
struct CatSpilled : CatByValue {
    [[nodiscard]] REGRESS_ANYWHERE CatInput input(Index row) const {
        // Volatile, because today's compilers remove the copy that one of 2020 put in.
        std::array<const float* volatile, batch> own_data;
        std::array<volatile Index, batch> own_offsets;
        std::array<volatile Index, batch> own_lengths;
        std::array<volatile Index, batch> own_elements;
        for (Index i = 0; i < batch; ++i) {
            own_data[i] = data[i];
            own_offsets[i] = offsets[i];
            own_lengths[i] = lengths[i];
            own_elements[i] = elements[i];
        }
        return {own_data[row], own_offsets[row], own_lengths[row], own_elements[row]};
    }
    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        output.receive(input(thread.row), thread);
    }
};

}  // namespace regress::kernels
