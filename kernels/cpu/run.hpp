// How the CPU runs each kernel. A body that suits a GPU may suit a CPU badly; such a kernel has an overload.
#pragma once

#include <span>

#include "kernels/cpu/processor.hpp"
#include "kernels/list.hpp"

namespace regress::cpu {

// One thread stands for all of a row, which turns a grid-stride loop into a plain one.
template <typename Kernel>
void run(const Kernel& kernel, kernels::Grid grid, Processor& processor) {
    processor.vectorised([&] {
        const Kernel own = kernel;  // or every store might be changing the arguments
        for (kernels::Index row = 0; row < grid.rows; ++row) own({.grid = {.rows = grid.rows}, .row = row});
    });
}

void run(const kernels::CatStaged& kernel, kernels::Grid grid, Processor& processor);
void run(const kernels::CatByValue& kernel, kernels::Grid grid, Processor& processor);
void run(const kernels::CatSpilled& kernel, kernels::Grid grid, Processor& processor);
void run(const kernels::MapStrided& kernel, kernels::Grid grid, Processor& processor);
void run(const kernels::Multiply& kernel, kernels::Grid grid, Processor& processor);
void run(const kernels::Tile& kernel, kernels::Grid grid, Processor& processor);
void run(const kernels::TileGradient& kernel, kernels::Grid grid, Processor& processor);

struct Strips {
    float* output;
    std::size_t rows;
    std::size_t columns;
    std::span<const kernels::Strip> strips;
};

void join_strips(const Strips& job, Processor& processor);

template <typename Table>
void run(const kernels::CatTuned<Table>& kernel, kernels::Grid /*grid*/, Processor& processor) {
    join_strips({kernel.output, kernel.rows, kernel.columns, {&kernel.table[0], kernel.strips}}, processor);
}

}  // namespace regress::cpu
