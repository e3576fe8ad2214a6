// A terminal's colour codes, which a user who writes a pattern does not see.
#pragma once

#include <string>

#include "util/regex.hpp"

namespace regress::inline util {

void strip_colours(std::string& text);

// Leaves them in if the pattern matches only with them, as one that was written around them does.
void strip_colours_for(const Regex& pattern, std::string& text);

}  // namespace regress::inline util
