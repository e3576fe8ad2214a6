#pragma once

#include <string>
#include <vector>

#include "results/report.hpp"

namespace regress::report {

// Three sides or more, from the best to the worst, on one benchmark and metric.
struct Ranking {
    std::string title;
    std::vector<std::vector<std::string>> lines;  // each with a cell for each of `ranking_titles`
};

inline const std::vector<std::string> ranking_titles{"rank", "side", "median", "against A", "verdict", ""};

// None for fewer sides. Of many, only the first few.
std::vector<Ranking> rankings_of(const Report& report);

}  // namespace regress::report
