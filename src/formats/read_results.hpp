#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "results/suite.hpp"

namespace regress::formats {

// What --read takes: "auto", then each harness.
std::vector<std::string> harness_names();

// A folder of a harness's results may also hold a README and JSON of other kinds, whose tables are no
// results.
enum class Documents : bool { read, pass_over };

// The results in a file's bytes; no benchmarks if it holds none of that harness. A damaged file is a
// FileError.
SuiteResults read_results(std::string bytes, const std::string& file, const std::string& harness = "auto",
                          Documents documents = Documents::read);

// The last run of each benchmark that criterion keeps among these files; none if they are not its.
SuiteResults read_criterion_folder(const std::set<std::filesystem::path>& files);

}  // namespace regress::formats
