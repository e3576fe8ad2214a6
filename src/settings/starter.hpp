#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace regress {

struct Starter {
    std::string text;                 // of a regress.toml
    std::vector<std::string> found;   // the kinds of project, such as "CMake"
    std::vector<std::string> advice;  // what is left for the user to do
};

// A config for the project in this folder, as far as its files tell. `against` may be empty.
Starter starter_for(const std::filesystem::path& folder, const std::string& against);

}  // namespace regress
