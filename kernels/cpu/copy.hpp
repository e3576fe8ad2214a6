#pragma once

#include <cstddef>
#include <cstring>

namespace regress::cpu {

template <std::size_t floats>
void copy_exactly(float* to, const float* from) {
    std::memcpy(to, from, floats * sizeof(float));
}

// For `floats` to twice as many: the two copies overlap.
template <std::size_t floats>
void copy_both_ends(float* to, const float* from, std::size_t count) {
    copy_exactly<floats>(to, from);
    copy_exactly<floats>(to + count - floats, from + count - floats);
}

// A memcpy without the call, for the short pieces where that is most of the cost.
inline void copy_floats(float* to, const float* from, std::size_t count) {
    if (count > 16) {
        std::memcpy(to, from, count * sizeof(float));
    } else if (count >= 8) {
        copy_both_ends<8>(to, from, count);
    } else if (count >= 4) {
        copy_both_ends<4>(to, from, count);
    } else if (count >= 2) {
        copy_both_ends<2>(to, from, count);
    } else if (count == 1) {
        copy_exactly<1>(to, from);
    }
}

}  // namespace regress::cpu
