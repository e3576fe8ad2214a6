#pragma once

#include <filesystem>
#include <vector>

#include "results/report.hpp"
#include "results/trend.hpp"
#include "settings/settings.hpp"

namespace regress {

// The history of the project around this folder. It lies outside the working tree, and worktrees share it.
std::filesystem::path usual_history(const std::filesystem::path& folder);

// The medians of a finished job's sides, for each that is a commit and was measured now. `commits` has one
// for each side, empty where it is not.
std::vector<HistorySeries> series_from(const Report& report, const Definitions& definitions,
                                       const std::vector<std::string>& commits);

}  // namespace regress
