// What a kernel body knows of where it runs. A kernel is a struct: its members are the arguments, and its
// call operator is the body. nvcc, hipcc and the host compiler all read the same text.
#pragma once

#include <cstdint>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define REGRESS_ANYWHERE __host__ __device__ inline __attribute__((always_inline))
#else
#define REGRESS_ANYWHERE inline
#endif

namespace regress::kernels {

// Kernels count elements in 32 bits, which is much quicker on a GPU.
using Index = std::uint32_t;

// Leaves room for an index to pass the end by a whole grid without wrapping round.
inline constexpr Index most_elements = 0x7FFFFFFF;

// `rows` independent rows, each of `blocks` blocks of `lanes` threads.
struct Grid {
    Index blocks = 1;
    Index lanes = 1;
    Index rows = 1;
};

inline constexpr Index most_rows = 65535;

struct Thread {
    Grid grid;
    Index block = 0;
    Index lane = 0;
    Index row = 0;

    // `for (i = first(); i < count; i += step())` shares a range among the threads of a row.
    [[nodiscard]] REGRESS_ANYWHERE Index first() const { return block * grid.lanes + lane; }
    [[nodiscard]] REGRESS_ANYWHERE Index step() const { return grid.blocks * grid.lanes; }
};

}  // namespace regress::kernels
