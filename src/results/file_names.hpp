// Files such as login.txt and search.txt may hold benchmarks of one name, as those of a load test always do.
// They are then other tests, where run1.txt and run2.txt are samples of one.
#pragma once

#include <string>
#include <vector>

#include "results/suite.hpp"

namespace regress::inline results {

// Without words such as "run 3", which tell no benchmarks apart.
std::string without_run_number(std::string name);

// Gives such benchmarks the parameter "file": the words that set their file's name apart from the others of
// its side, and that the other side has too.
void keep_named_files_apart(std::vector<SuiteResults>& files_of_a, std::vector<SuiteResults>& files_of_b);

struct FileNames {
    std::vector<std::string> with_results;
    std::vector<std::string> without;
};

// Those of B without results whose partner on side A has some, as get-old.csv is that of get-new.csv.
std::vector<std::string> emptied_files(const FileNames& a, const FileNames& b);

}  // namespace regress::inline results
