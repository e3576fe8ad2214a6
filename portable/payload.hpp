// What follows the launcher in the portable file: a zstd frame, then a Trailer. The frame holds each file as
// a line "PART SIZE PATH" and its bytes. Launcher and payload are always made together.
#pragma once

#include <array>
#include <cstdint>

namespace regress::portable {

// The parts: what is always needed, and the loader and libraries for a machine whose own will not do.
inline constexpr const char* own_part = "own";
inline constexpr const char* foundation_part = "foundation";

struct Trailer {
    std::uint64_t frame_bytes = 0;
    std::uint64_t id = 0;  // of the frame's content
    std::array<char, 16> format{"regress pack 1"};
};

}  // namespace regress::portable
