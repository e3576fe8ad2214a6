// LengthsTile. Row r of the data belongs with rows offsets[r] to offsets[r + 1] of the tiled matrix.
#pragma once

#include "kernels/thread.hpp"

namespace regress::kernels {

struct TileOperands {
    float* output;
    const float* input;
    const Index* offsets;
    Index rows;  // of the data
    Index width;
};

// Reads each element of the data once, and writes all its copies.
struct Tile : TileOperands {
    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        for (Index i = thread.first(); i < rows * width; i += thread.step()) {
            const Index row = i / width;
            const Index end = offsets[row + 1];
            const float value = input[i];
            for (Index copy = offsets[row]; copy < end; ++copy) output[copy * width + i % width] = value;
        }
    }
};

struct TileGradient : TileOperands {
    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        for (Index i = thread.first(); i < rows * width; i += thread.step()) {
            const Index row = i / width;
            const Index end = offsets[row + 1];
            float sum = 0;
            for (Index copy = offsets[row]; copy < end; ++copy) sum += input[copy * width + i % width];
            output[i] = sum;
        }
    }
};

}  // namespace regress::kernels
