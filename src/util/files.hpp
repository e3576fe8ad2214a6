// Whole files, and their times. What goes wrong is a UsageError that names the file and the system's reason.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "util/fs.hpp"

namespace regress::inline util {

std::string read_file(const fs::path& path, std::size_t most_bytes = std::string::npos);

// The same for a name that the user gave, where "-" is standard input.
std::string read_input(const std::string& name, std::size_t most_bytes);

// What to call that in a message.
std::string name_of_input(const std::string& name);

// A file's bytes as UTF-8, without a byte-order mark. They are that already, unless that mark says UTF-16, as
// PowerShell's do.
std::string decode_text(std::string bytes, const std::string& file);

// Removes what `write_file` left in a folder when it was killed. Nobody may be writing there.
void remove_drafts(const fs::path& folder);

// Finds out before a long job that its result could not be saved. Changes nothing.
void require_writable(const fs::path& path);

// Makes the folders above it too. Whatever happens, the file holds its old content or the new.
// A link is followed, and a device or a pipe is simply written to.
void write_file(const fs::path& path, std::string_view content);

// The same for a file that is ours and not the user's. A full disk is then DiskFull, and no bad input.
void write_cached_file(const fs::path& path, std::string_view content);

// Times in nanoseconds since 1970, by the clock that dates files. That clock is coarse, and may be a file
// server's.

// When the file was last written, moved or made, which no program can set. 0 if it is not there.
std::int64_t change_time(const fs::path& file);

// When its content was last written, unless a program has set another time. A new hard link leaves this as it
// is.
std::int64_t write_time(const fs::path& file);

// Touches the file or folder, and gives its new time.
std::int64_t touch(const fs::path& path);

// The same, once the clock has moved on, so that all that was written before is older.
std::int64_t touch_at_next_tick(const fs::path& path);

}  // namespace regress::inline util
