// From the files and folders of a comparison to one suite for each side.
#pragma once

#include <string>
#include <vector>

#include "results/suite.hpp"

namespace regress::compare {

struct StoredSide {
    SuiteResults suite;
    std::vector<SuiteResults> files;  // not yet in the suite, since a table's parameters depend on the others
    std::vector<std::string> passed_over;
};

// `contents` stands in for the files of those names.
StoredSide read_side(const std::vector<std::string>& names, const std::string& harness,
                     const Params& contents);

// Fills both suites.
void merge_files(StoredSide& a, StoredSide& b);

void note_files(const StoredSide& side, const char* name, Notes& notes);

}  // namespace regress::compare
