// Which benchmarks of two suites are the same, and the rows that they make.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/note.hpp"
#include "results/suite.hpp"
#include "util/regex.hpp"

namespace regress::inline results {

struct ColumnChoice {
    std::vector<std::string> metrics;  // none: each benchmark's main one
    std::optional<Better> better;
    std::optional<Regex> filter;  // the other rows are made too, but do not count for `better`
    bool is_live = false;         // later runs may have failed requests that the first ones have not
};

struct Pairing {
    // With the samples of each side that has any, in A's unit. Only one that cannot be judged has a verdict.
    Row row;
    const Reported* a = nullptr;
    std::string problem;      // why it failed, without the side
    std::vector<Note> notes;  // on what was judged, and what was assumed
    bool is_derived = false;
    bool is_direction_assumed = false;
};

// In A's order, then what only B has. A benchmark that was skipped counts as absent.
std::vector<Pairing> pair_up(const SuiteResults& a, const SuiteResults& b, const ColumnChoice& choice);

// Throws UsageError for a chosen metric that no benchmark has, and if none is chosen where one must be.
void require_metrics(const ColumnChoice& choice, const std::vector<const SuiteResults*>& suites);

}  // namespace regress::inline results
