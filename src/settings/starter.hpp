#pragma once

#include <string>
#include <vector>

#include "util/fs.hpp"

namespace regress::settings {

inline constexpr std::size_t starter_minutes = 10;  // its budget, unless runs are known to need more

struct Starter {
    std::string text;                 // of a regress.toml
    std::vector<std::string> found;   // the kinds of project, such as "CMake"
    std::vector<std::string> advice;  // what is left for the user to do
};

// A config for the project in this folder, as far as its files tell. `against` may be empty.
Starter starter_for(const fs::path& folder, const std::string& against,
                    std::size_t minutes = starter_minutes);

}  // namespace regress::settings
