#pragma once

#include <cstdint>
#include <filesystem>

namespace regress {

// At a project's top, for its baselines.
inline constexpr const char* own_folder = ".regress";

// Removes what it can, also where a build left folders that may not be written to.
void remove_tree(const std::filesystem::path& folder) noexcept;

// The disk space that the folder takes. Links are not followed.
std::uint64_t bytes_in(const std::filesystem::path& folder);

// Whether the folder's disk has no useful room left.
bool is_disk_full(const std::filesystem::path& folder);

bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace regress
