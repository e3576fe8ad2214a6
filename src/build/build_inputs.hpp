// What a command reads from outside its checkout, as far as its text shows.
#pragma once

#include <string>
#include <string_view>

#include "build/recipe.hpp"
#include "process/command.hpp"

namespace regress::build {

// The compilers on PATH, the programs that the line names, the usual variables for compilers,
// and the variables that the line names. A program is known by its place, size and date.
Recipe tools_of(std::string_view line, const Environment& environment);

// The variables, but for those that differ from one shell or CI job to the next and that no
// build should depend on. A Makefile or a build script can read any of the others.
Recipe lasting_variables(const Environment& environment);

}  // namespace regress::build
