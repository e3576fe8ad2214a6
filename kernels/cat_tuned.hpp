// Concatenation at any rank, seen as a matrix: the axes before the joined one are its rows, and each input
// is a strip of its columns. Every strip gets as many blocks as its size asks for.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/thread.hpp"

namespace regress::kernels {

// Never empty.
struct Strip {
    const float* data;
    Index column;
    Index width;
    Index first_block;
};

// Floats that move in one load and one store.
#ifdef __HIPCC__
template <Index floats>
using Packet = float __attribute__((ext_vector_type(floats)));  // hipcc keeps a struct out of registers
#else
template <Index floats>
struct alignas(floats * sizeof(float)) Packet {
    std::array<float, floats> values;
};
#endif

// `Table` is an array of strips, passed by value, or a pointer to them.
template <typename Table>
struct CatTuned {
    static constexpr Index floats_a_thread = 16;

    float* output;
    Index rows;
    Index columns;
    Index strips;
    Table table;

    REGRESS_ANYWHERE void operator()(const Thread& thread) const {
        const Strip strip = table[strip_of(thread.block)];
        const std::uintptr_t addresses = reinterpret_cast<std::uintptr_t>(strip.data) |
                                         reinterpret_cast<std::uintptr_t>(output + strip.column);
        // Rows that start out of step spoil the alignment, and a width must hold whole packets.
        const std::uintptr_t bits = addresses | (strip.width | (rows > 1 ? columns : 0)) * sizeof(float);
        if (bits % sizeof(Packet<4>) == 0) {
            copy<4>(strip, thread);
        } else if (bits % sizeof(Packet<2>) == 0) {
            copy<2>(strip, thread);
        } else {
            copy<1>(strip, thread);
        }
    }

    [[nodiscard]] REGRESS_ANYWHERE Index strip_of(Index block) const {
        Index low = 0;
        for (Index high = strips; high - low > 1;) {
            const Index middle = (low + high) / 2;
            const bool started = table[middle].first_block <= block;
            low = started ? middle : low;
            high = started ? high : middle;
        }
        return low;
    }

    template <Index floats>
    REGRESS_ANYWHERE void copy(const Strip& strip, const Thread& thread) const {
        constexpr Index turns = floats_a_thread / floats;
        const auto* const from = reinterpret_cast<const Packet<floats>*>(strip.data);
        auto* const to = reinterpret_cast<Packet<floats>*>(output + strip.column);
        const Index lanes = thread.grid.lanes;
        const Index width = strip.width / floats;
        const Index count = width * rows;
        const Index start = (thread.block - strip.first_block) * turns * lanes + thread.lane;

        // All loads come before any store, so that they are in flight together.
        std::array<Packet<floats>, turns> packets;
        for (Index turn = 0; turn < turns; ++turn) {
            const Index index = start + turn * lanes;
            packets[turn] = from[index < count ? index : 0];
        }
        const Index rows_a_turn = lanes / width;
        const Index columns_a_turn = lanes % width;
        Index row = start / width;
        Index column = start % width;
        for (Index turn = 0; turn < turns; ++turn) {
            if (row < rows) to[row * (columns / floats) + column] = packets[turn];
            column += columns_a_turn;
            row += rows_a_turn + (column >= width ? 1 : 0);
            column -= column >= width ? width : 0;
        }
    }
};

// A launch costs more the more it carries, hence three sizes.
using CatFew = CatTuned<std::array<Strip, 8>>;
using CatMany = CatTuned<std::array<Strip, 160>>;
using CatAny = CatTuned<const Strip*>;

}  // namespace regress::kernels
