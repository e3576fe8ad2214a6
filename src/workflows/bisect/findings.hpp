#pragma once

#include <vector>

#include "results/report.hpp"
#include "workflows/bisect/search_space.hpp"

namespace regress::bisect {

// A confirmed cause as a culprit with one effect. One that the bad end lacks is told from its own side.
Culprit culprit_for(const search::Confirmation& cause, const Row& ends, bool are_values_exact,
                    const SearchSpace& space);

// What a search has left, and what it measured.
Search summary_of(const search::SearchResult& outcome, const Row& ends, const SearchSpace& space);

// A speed-up is a culprit only while no row of the ends has regressed.
bool is_to_blame(const Culprit& culprit, bool any_regressed);

// Those that a paired row was judged on.
std::vector<stats::Pair> pairs_in(const Row& row);

// Adds each cause once.
void file_culprits(BisectReport& report, const std::vector<Culprit>& found);

// Computes the shares and the rests from the very ratios that the report gives, so that its numbers add up.
void share_out(BisectReport& report);

// Gives the culprits their shares, files each once, and sets the verdict. The report holds the ends' rows and
// the searches.
void conclude(BisectReport& report, const std::vector<Culprit>& found);

// The report of two benchmarks' searches together.
BisectReport merged(BisectReport first, BisectReport second);

}  // namespace regress::bisect
