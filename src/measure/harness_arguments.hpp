// What to tell a harness: which benchmarks to run, and where to put the results.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace regress::measure {

// A regular expression for exactly these, or for everything if there are none or too many.
std::string filter_pattern(const std::string& harness, const std::set<std::string>& selectors);

// The arguments that make the harness run at least these. None if it has no way to be told.
std::vector<std::string> filter_arguments(const std::string& harness, const std::set<std::string>& selectors);

// The command line, with whatever makes its harness write its samples to {output}. `words` are the line's.
std::string with_result_file(std::string line, const std::vector<std::string>& words);

}  // namespace regress::measure
