#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/cpu/thread_pool.hpp"

namespace regress::cpu {

enum class Vectors : std::uint8_t { baseline, avx2 };

// The widest that this processor has.
Vectors best_vectors();

// Eight floats at any address: one register under AVX2, and two elsewhere.
using Eight [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;

#ifdef __x86_64__
template <typename Code>
[[gnu::target("avx2,fma"), gnu::flatten]] void compiled_for_avx2(const Code& code) {
    code();
}
#endif

// What the kernels of one stream run on.
struct Processor {
    std::size_t threads = 1;
    Vectors vectors = Vectors::baseline;
    std::size_t cache_bytes = 0;
    ThreadPool pool;
    std::vector<float> scratch;

    // Runs the code, and all that it inlines, as compiled for this processor's vectors.
    template <typename Code>
    void vectorised(const Code& code) const {
#ifdef __x86_64__
        if (vectors == Vectors::avx2) {
            compiled_for_avx2(code);
            return;
        }
#endif
        code();
    }

    // The threads that are worth waking to write this much.
    [[nodiscard]] std::size_t threads_for(std::size_t bytes) const {
        constexpr std::size_t least_bytes_a_thread = 128 << 10;
        return std::clamp<std::size_t>(bytes / least_bytes_a_thread, 1, threads);
    }
};

}  // namespace regress::cpu
