#include <algorithm>

#include "kernels/cpu/copy.hpp"
#include "kernels/cpu/run.hpp"

namespace regress::cpu {

void run(const kernels::Tile& kernel, kernels::Grid /*grid*/, Processor& processor) {
    processor.vectorised([&] {
        const kernels::Tile own = kernel;
        const std::size_t width = own.width;
        for (std::size_t row = 0; row < own.rows; ++row) {
            const std::size_t end = own.offsets[row + 1];
            for (std::size_t copy = own.offsets[row]; copy < end; ++copy)
                copy_floats(own.output + copy * width, own.input + row * width, width);
        }
    });
}

void run(const kernels::TileGradient& kernel, kernels::Grid /*grid*/, Processor& processor) {
    processor.vectorised([&] {
        const kernels::TileGradient own = kernel;
        const std::size_t width = own.width;
        for (std::size_t row = 0; row < own.rows; ++row) {
            float* const sum = own.output + row * width;
            std::fill_n(sum, width, 0.0F);
            const std::size_t end = own.offsets[row + 1];
            for (std::size_t copy = own.offsets[row]; copy < end; ++copy) {
                for (std::size_t i = 0; i < width; ++i) sum[i] += own.input[copy * width + i];
            }
        }
    });
}

}  // namespace regress::cpu
