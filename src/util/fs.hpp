#pragma once

#include <filesystem>

namespace regress::inline util {

namespace fs = std::filesystem;

}  // namespace regress::inline util
