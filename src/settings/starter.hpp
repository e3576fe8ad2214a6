#pragma once

#include <set>
#include <string>
#include <vector>

#include "util/fs.hpp"

namespace regress::settings {

inline constexpr std::size_t starter_minutes = 10;  // its budget, unless runs are known to need more

struct StarterChoices {
    std::string against;  // may be empty
    std::size_t minutes = starter_minutes;
    bool gates_kernels = true;  // or else only shows how, in a comment
};

struct Starter {
    std::string text;                 // of a regress.toml
    std::vector<std::string> found;   // the kinds of project, such as "CMake"
    std::vector<std::string> advice;  // what is left for the user to do or to check
    bool has_benchmarks = false;
    std::set<std::string> of_kernels;  // the names of those that read GPU code
};

// A config for the project in this folder, as far as its files tell.
Starter starter_for(const fs::path& folder, const StarterChoices& choices);

}  // namespace regress::settings
