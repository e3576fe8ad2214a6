#pragma once

#include <vector>

#include "results/report.hpp"
#include "settings/specs.hpp"

namespace regress {

// The one that --history names, or else the project's. That lies outside the working tree, and worktrees
// share it.
fs::path history_file(const OptionSet& options);

// Adds the medians of a finished job's sides to the history, for each that is a commit and was measured now.
// What goes wrong there becomes a note.
void keep_in_history(Report& report, const JobSpec& job, const OptionSet& options);

}  // namespace regress
