#pragma once

#include <cstdint>
#include "util/fs.hpp"

namespace regress::inline util {

// Times in nanoseconds since 1970, by the clock that dates files. That clock is coarse, and may be a file
// server's.

// When the file was last written, moved or made, which no program can set. 0 if it is not there.
std::int64_t change_time(const fs::path& file);

// Touches the file or folder, and gives its new time.
std::int64_t touch(const fs::path& path);

// The same, once the clock has moved on, so that all that was written before is older.
std::int64_t touch_at_next_tick(const fs::path& path);

}  // namespace regress::inline util
