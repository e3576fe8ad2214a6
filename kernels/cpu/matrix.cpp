#include <array>

#include "kernels/cpu/run.hpp"

namespace regress::cpu {
namespace {

using kernels::Index;
using kernels::Matrices;
using kernels::Multiply;

// Eight sums in registers: enough to hide the latency of a multiply-add.
constexpr Index patch_rows = 4;
constexpr Index patch_columns = 16;

// `b` is one matrix, whose rows are contiguous.
void multiply_patch(const Multiply& kernel, const Matrices& b, Index batch, Index row, Index column,
                    float* output) {
    struct Sums {
        Eight left;
        Eight right;
    };
    std::array<Sums, patch_rows> sums{};
    for (Index k = 0; k < kernel.depth; ++k) {
        const Eight left = *reinterpret_cast<const Eight*>(b.at(0, k, column));
        const Eight right = *reinterpret_cast<const Eight*>(b.at(0, k, column) + 8);
        for (Index i = 0; i < patch_rows; ++i) {
            const float factor = *kernel.a.at(batch, row + i, k);
            sums[i].left += factor * left;
            sums[i].right += factor * right;
        }
    }
    for (std::size_t i = 0; i < patch_rows; ++i) {
        float* const to = output + (row + i) * kernel.columns + column;
        *reinterpret_cast<Eight*>(to) = sums[i].left;
        *reinterpret_cast<Eight*>(to + 8) = sums[i].right;
    }
}

Matrices with_contiguous_rows(const Multiply& kernel, Index batch, std::vector<float>& scratch) {
    const Matrices b = kernel.b;
    if (b.column_stride == 1) return {b.at(batch, 0, 0), 0, b.row_stride, 1};
    if (batch == 0 || b.batch_stride != 0) {
        scratch.resize(std::max(scratch.size(), std::size_t{kernel.depth} * kernel.columns));
        float* to = scratch.data();
        for (Index k = 0; k < kernel.depth; ++k) {
            for (Index column = 0; column < kernel.columns; ++column) *to++ = *b.at(batch, k, column);
        }
    }
    return {scratch.data(), 0, kernel.columns, 1};
}

}  // namespace

void run(const Multiply& kernel, kernels::Grid grid, Processor& processor) {
    if (kernel.rows % patch_rows != 0 || kernel.columns % patch_columns != 0) {
        run<Multiply>(kernel, grid, processor);
        return;
    }
    processor.vectorised([&] {
        const Multiply own = kernel;
        for (Index batch = 0; batch < own.batches; ++batch) {
            const Matrices b = with_contiguous_rows(own, batch, processor.scratch);
            float* const output = own.output + std::size_t{batch} * own.rows * own.columns;
            for (Index row = 0; row < own.rows; row += patch_rows) {
                for (Index column = 0; column < own.columns; column += patch_columns)
                    multiply_patch(own, b, batch, row, column, output);
            }
        }
    });
}

}  // namespace regress::cpu
