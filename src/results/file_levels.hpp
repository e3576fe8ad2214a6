// Whether numbered files hold other settings or repeats, as far as their results tell.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "results/suite.hpp"

namespace regress::inline results {

// For each side, the names of the files that hold one benchmark.
using Holders = std::array<std::vector<std::string>, 2>;

// One benchmark over the files of both sides.
struct Spread {
    Holders holders;
    std::array<std::vector<double>, 2> levels;  // the log of its main result in each of them, or NaN

    void add(std::size_t side, const std::string& file, const Reported& benchmark);
};

// Whether A's files lie far apart, and each is far nearer to B's of its label than to the others, as repeats
// hardly ever are. The labels are by the files' names.
bool levels_go_by(const Params& labels, const std::vector<const Spread*>& benchmarks);

}  // namespace regress::inline results
