#pragma once

#include <cstdint>

#include "util/fs.hpp"

namespace regress::inline util {

// At a project's top, for its baselines.
inline constexpr const char* own_folder = ".regress";

// Removes what it can, also where a build left folders that may not be written to.
void remove_tree(const fs::path& folder) noexcept;

// How a file counts that also has names elsewhere.
enum class LinkedFiles : bool { in_full, by_share };

// The disk space that the folder takes. Links are not followed.
std::uint64_t bytes_in(const fs::path& folder, LinkedFiles linked = LinkedFiles::in_full);

// Whether the folder's disk has no useful room left.
bool is_disk_full(const fs::path& folder);

bool lies_in(const fs::path& path, const fs::path& folder);

}  // namespace regress::inline util
