// A sweep may be saved as one file for each setting. No single file then shows what its parameters are.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "results/suite.hpp"

namespace regress::inline results {

// Whether all are numbers, and further apart than those that count something off.
bool lie_far_apart(const std::set<std::string>& values);

// Makes a parameter of each trait in which a side's files differ, if it was set: both sides have the same
// values, or they are numbers that lie far apart. Files that differ only in others stay samples of one
// benchmark.
void keep_sweeps_apart(std::vector<SuiteResults>& files_of_a, std::vector<SuiteResults>& files_of_b);

}  // namespace regress::inline results
