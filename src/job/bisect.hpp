#pragma once

#include <string>

#include "job/settings.hpp"
#include "results/progress.hpp"
#include "results/report.hpp"

namespace regress {

// Confirms that the two revisions differ, then searches the first-parent history between them for the cause.
BisectReport bisect(const std::string& good, const std::string& bad, const Settings& settings,
                    Progress& progress);

}  // namespace regress
