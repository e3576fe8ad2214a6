// How to ask a harness for some of its benchmarks.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace regress {

// A regular expression for exactly these, or for everything if there are none or too many.
std::string filter_pattern(const std::string& harness, const std::set<std::string>& selectors);

// The arguments that make the harness run at least these. None if it has no way to be told.
std::vector<std::string> filter_arguments(const std::string& harness, const std::set<std::string>& selectors);

}  // namespace regress
