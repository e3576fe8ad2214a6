// `regress ci`: a comparison whose verdict decides whether a change may go in.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>
#include "results/document.hpp"
#include "settings/option_resolver.hpp"
#include "settings/specs.hpp"
#include "util/progress.hpp"

namespace regress::ci {

// Judges the working tree against the merge base or a baseline, and with --bisect searches for the causes.
Document run_gate(settings::OptionResolver& resolver, Progress& progress);

struct Trial {
    std::map<std::string, std::vector<std::string>> errors;  // of those that did not build or run, by name
    double seconds = 0;                                      // of one run of each of the others
    std::size_t rows = 0;
    std::size_t minutes_for_a_gate = 0;  // enough for a verdict on each row, and as much again for a search
};

// Builds and runs each benchmark once, in a private copy of the working tree, as a gate would.
Trial try_benchmarks(settings::JobSpec job, Progress& progress);

}  // namespace regress::ci
