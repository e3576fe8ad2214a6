// Filling the history with the results of a range of commits.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "results/report.hpp"
#include "settings/option_resolver.hpp"
#include "util/progress.hpp"

namespace regress::history {

// Whether it is A..B. No branch or tag has two dots in a row.
bool is_range(const std::string& revision);

enum class Parents : std::uint8_t { first, all };

// As git means it, and so without A. Oldest first, and at least one.
std::vector<std::string> commits_in_range(const fs::path& folder, const std::string& range,
                                          const Place& place, Parents parents);

// Measures each commit of the range that --rev names, as a job of its own, and keeps its results at once. The
// report has the rows of all, with the parameter `commit`.
Report measure_range(settings::OptionResolver& resolver, Progress& progress,
                     const std::function<Report(const settings::JobSpec&)>& measure);

}  // namespace regress::history
