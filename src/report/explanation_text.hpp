// Why something is slower, in words. They hold users' text as it is.
#pragma once

#include <string>
#include <vector>

#include "report/text_style.hpp"
#include "results/report.hpp"

namespace regress::report {

// "parse_number (src/parse.c:212, edited) takes 4.7 ms more a run (3.9 to 5.4), mostly in strtod: 96% of the
// change." One for each function that has changed, or else one that says there is none. None without an
// explanation.
std::vector<std::string> explanation_sentences(const Row& row);

// The function to blame most, if one was shown to have changed for the worse. Else nothing.
std::string leading_function(const Row& row);

// Its first row holds the titles.
std::vector<std::vector<std::string>> function_table(const Explanation& explanation);

// The sentences and the table, indented.
std::string explanation_text(const Row& row, const TextStyle& style);

}  // namespace regress::report
