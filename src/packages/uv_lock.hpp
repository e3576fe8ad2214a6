#pragma once

#include "packages/requirements.hpp"

namespace regress::packages {

inline constexpr const char* uv_lock_name = "uv.lock";

// What `uv sync` would install, the project itself apart. Throws FileError.
Requirements read_uv_lock(const std::string& text, const fs::path& file, const fs::path& home);

// The project's lock with the other's entries in place of its own. That one's project is left out.
std::string spliced_uv_lock(const std::string& project, const std::string& other);

}  // namespace regress::packages
