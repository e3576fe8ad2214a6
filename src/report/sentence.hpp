#pragma once

#include <string>

#include "results/row.hpp"

namespace regress::report {

// A row in words. Together the parts read
// "parse/large" + " " + "regressed" + " by 5.9% (2.1% to 9.4%): 10.1 ms → 10.7 ms, 20 pairs".
// They hold users' text as it is: each writer escapes it for its own format.
struct Sentence {
    std::string subject;
    std::string verdict;  // empty for one side measured alone
    std::string rest;
};

// The median of a series that is not empty.
double typical(const Series& series);

// Of an error it gives the first line only.
Sentence sentence_for(const Row& row);

}  // namespace regress::report
