#pragma once

#include <filesystem>

namespace regress {

namespace fs = std::filesystem;

}  // namespace regress
