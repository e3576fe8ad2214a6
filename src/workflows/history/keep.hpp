#pragma once

#include <vector>

#include "results/report.hpp"
#include "settings/specs.hpp"

namespace regress::history {

// The one that --history names, or else the project's. That lies outside the working tree, and worktrees
// share it.
fs::path history_file(const settings::OptionSet& options);

// Adds the medians of a finished job's sides to the history, for each that is a commit and was measured now.
// What goes wrong there becomes a note.
void keep_in_history(Report& report, const settings::JobSpec& job, const settings::OptionSet& options);

}  // namespace regress::history
