#include "results/file_levels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "util/ranges.hpp"

namespace regress::inline results {
namespace {

double middle_of(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

// A's and B's, for each label that both have, in A's ascending order.
using Levels = std::vector<std::pair<double, double>>;

Levels levels_under(const Params& labels, const Spread& spread) {
    std::map<std::string, std::array<std::vector<double>, 2>> labelled;
    for (std::size_t side = 0; side < spread.holders.size(); ++side) {
        for (std::size_t at = 0; at < spread.holders.at(side).size(); ++at) {
            const double level = spread.levels.at(side)[at];
            if (std::isfinite(level))
                labelled[labels.at(spread.holders.at(side)[at])].at(side).push_back(level);
        }
    }
    Levels levels;
    for (const auto& [label, sides] : labelled) {
        if (!sides[0].empty() && !sides[1].empty())
            levels.emplace_back(middle_of(sides[0]), middle_of(sides[1]));
    }
    std::ranges::sort(levels);
    return levels;
}

// How many of A's levels are found again on side B, once that is moved back by `shift`.
std::size_t count_found_again(const Levels& levels, double shift) {
    constexpr double times_nearer = 7;
    std::size_t count = 0;
    for (std::size_t at = 0; at < levels.size(); ++at) {
        const auto [a, b] = levels[at];
        const double gap = std::min(at > 0 ? a - levels[at - 1].first : HUGE_VAL,
                                    at + 1 < levels.size() ? levels[at + 1].first - a : HUGE_VAL);
        count += times_nearer * std::abs(b - shift - a) < gap ? 1 : 0;
    }
    return count;
}

}  // namespace

void Spread::add(std::size_t side, const std::string& file, const Reported& benchmark) {
    if (!holders.at(side).empty() && holders.at(side).back() == file) return;
    holders.at(side).push_back(file);
    const bool has_result = !benchmark.columns.empty() && !benchmark.columns.front().samples.empty();
    levels.at(side).push_back(has_result ? std::log(middle_of(benchmark.columns.front().samples)) : NAN);
}

bool levels_go_by(const Params& labels, const std::vector<const Spread*>& benchmarks) {
    // Two are too often found again by chance.
    constexpr std::size_t least_levels = 3;
    constexpr double least_range = 1.2;
    std::size_t far_apart = 0;
    std::size_t files = 0;
    std::size_t found = 0;
    for (const Spread* spread : benchmarks) {
        const Levels levels = levels_under(labels, *spread);
        if (levels.size() < least_levels ||
            levels.back().first - levels.front().first < std::log(least_range))
            continue;
        ++far_apart;
        files += levels.size();
        // All may have changed alike. The one that gives the shift then proves nothing.
        const double shift =
            middle_of(transformed(levels, [](const auto& each) { return each.second - each.first; }));
        found += std::max(count_found_again(levels, 0) + 1, count_found_again(levels, shift)) - 1;
    }
    return 4 * far_apart >= benchmarks.size() && 2 * found > files;
}

}  // namespace regress::inline results
