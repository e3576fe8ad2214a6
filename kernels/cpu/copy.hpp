// Copies of floats that inline, for code that Processor::vectorised compiles.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "kernels/cpu/processor.hpp"

namespace regress::cpu {

// The floats in a cache line.
inline constexpr std::size_t line_floats = 16;

// How far before its use a long copy asks for a float.
inline constexpr std::size_t look_ahead = 384;

template <std::size_t floats>
void copy_exactly(float* to, const float* from) {
    if constexpr (floats < 8) {
        std::memcpy(to, from, floats * sizeof(float));
    } else {
        for (std::size_t i = 0; i < floats; i += 8)
            *reinterpret_cast<Eight*>(to + i) = *reinterpret_cast<const Eight*>(from + i);
    }
}

// For `floats` to twice as many: the two copies overlap.
template <std::size_t floats>
void copy_both_ends(float* to, const float* from, std::size_t count) {
    copy_exactly<floats>(to, from);
    copy_exactly<floats>(to + count - floats, from + count - floats);
}

inline std::size_t place_in_line(const float* address) {
    return reinterpret_cast<std::uintptr_t>(address) / sizeof(float) % line_floats;
}

// A hint only, so the address may lie past the end of an array.
inline void prefetch(const float* address, std::size_t floats_ahead) {
    __builtin_prefetch(reinterpret_cast<const void*>(  // NOLINT(performance-no-int-to-ptr)
        reinterpret_cast<std::uintptr_t>(address) + floats_ahead * sizeof(float)));
}

inline void copy_floats(float* to, const float* from, std::size_t count) {
    if (count >= line_floats) {
        copy_exactly<line_floats>(to, from);
        // In a long piece, no store straddles two lines. A short one keeps a count that is easy to predict.
        std::size_t done = line_floats - (count > 4 * line_floats ? place_in_line(to) : 0);
        for (; done + line_floats < count; done += line_floats) {
            prefetch(from + done, look_ahead);
            copy_exactly<line_floats>(to + done, from + done);
        }
        copy_exactly<line_floats>(to + count - line_floats, from + count - line_floats);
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

// Writes pieces one after another.
class CachedWriter {
public:
    explicit CachedWriter(float* to) : to_(to) {}

    void append(const float* from, std::size_t count) {
        copy_floats(to_, from, count);
        to_ += count;
    }

private:
    float* to_;
};

// The same, past the cache. That spares reading each line before it is overwritten, but only for whole lines,
// so the ends of pieces are gathered first.
class StreamingWriter {
public:
    explicit StreamingWriter(float* to) : to_(to), room_(line_floats - place_in_line(to)) {}
    StreamingWriter(const StreamingWriter&) = delete;
    StreamingWriter& operator=(const StreamingWriter&) = delete;

    ~StreamingWriter() {
        copy_floats(to_, held_.data(), count_held_);
#ifdef __x86_64__
        _mm_sfence();
#endif
    }

    void append(const float* from, std::size_t count) {
        std::size_t done = room_ < line_floats ? std::min(room_, count) : 0;
        hold(from, done);
        for (; done + line_floats <= count; done += line_floats) {
            prefetch(from + done, look_ahead);
            write_line(from + done);
        }
        hold(from + done, count - done);
    }

private:
    void hold(const float* from, std::size_t count) {
        copy_floats(held_.data() + count_held_, from, count);
        count_held_ += count;
        room_ -= count;
        if (room_ > 0) return;
        if (count_held_ == line_floats) {
            write_line(held_.data());
        } else {  // the first line, whose start is not ours
            copy_floats(to_, held_.data(), count_held_);
            to_ += count_held_;
        }
        count_held_ = 0;
        room_ = line_floats;
    }

    void write_line(const float* from) {
#ifdef __x86_64__
        for (std::size_t i = 0; i < line_floats; i += 4) _mm_stream_ps(to_ + i, _mm_loadu_ps(from + i));
#else
        copy_exactly<line_floats>(to_, from);
#endif
        to_ += line_floats;
    }

    float* to_;
    std::size_t room_;  // in the line that is being gathered
    std::size_t count_held_ = 0;
    std::array<float, 2 * line_floats> held_{};
};

}  // namespace regress::cpu
