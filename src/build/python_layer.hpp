// A build that installs Python packages gets an environment of its own in its {prefix}, on top of the user's.
#pragma once

#include "process/command.hpp"

namespace regress::build {

const char* python_layer_script();

// As far as the command's text shows.
bool installs_python_packages(const std::string& line);

bool has_python_layer(const fs::path& prefix);

// Which of the packages below it a layer sees.
enum class Sight : bool { none, all };

// On the Python that the build would use. Does nothing if there is none.
void make_python_layer(const fs::path& prefix, const process::Command& build, Sight sight);

// A package that the prefix's layer saw when it was made, and that has gone or changed since. Empty if there
// is none.
std::string lost_from_below(const fs::path& prefix);

// If the prefix has one.
void activate_python_layer(const fs::path& prefix, Environment& environment);

}  // namespace regress::build
