#pragma once

#include <cstddef>

#include "kernels/thread.hpp"

namespace regress::kernels {

// A stack of matrices, with any strides.
struct Matrices {
    const float* data;
    std::size_t batch_stride;
    std::size_t row_stride;
    std::size_t column_stride;

    [[nodiscard]] REGRESS_ANYWHERE const float* at(Index batch, Index row, Index column) const {
        return data + batch * batch_stride + row * row_stride + column * column_stride;
    }
};

// output[n] = a[n] × b[n], where the output is contiguous.
struct Multiply {
    float* output;
    Matrices a;
    Matrices b;
    Index batches;
    Index rows;
    Index depth;
    Index columns;

    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        for (Index i = thread.first(); i < batches * rows * columns; i += thread.step()) {
            const Index batch = i / (rows * columns);
            const Index row = i / columns % rows;
            const Index column = i % columns;
            float sum = 0;
            for (Index k = 0; k < depth; ++k) sum += *a.at(batch, row, k) * *b.at(batch, k, column);
            output[i] = sum;
        }
    }
};

// Adds up the rows of a contiguous matrix.
struct SumRows {
    float* output;
    const float* input;
    Index rows;
    Index columns;

    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        for (Index column = thread.first(); column < columns; column += thread.step()) {
            float sum = 0;
            for (Index row = 0; row < rows; ++row) sum += input[row * columns + column];
            output[column] = sum;
        }
    }
};

}  // namespace regress::kernels
