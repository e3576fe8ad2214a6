#pragma once

#include <set>
#include <string>
#include <vector>
#include "results/report.hpp"
#include "settings/specs.hpp"
#include "stats/alpha.hpp"
#include "util/progress.hpp"

namespace regress::compare {

// A against B, both run now, in pairs.
Report compare(const settings::JobSpec& job, Progress& progress);

// The file itself, or all in the folder that are not hidden.
std::set<fs::path> files_named_by(const std::string& name);

// Judges a row whose sides were measured at different times. Each has a sample or more.
void judge_stored(Row& row, const settings::RowSpec& rules, stats::Alpha alpha);

// Judges stored results. Each side is files, folders of files, or "-" for standard input.
// Without any for B, A's files hold both sides, which the rules pair.
// `contents` holds the bytes for any of those names that is not to be read.
Report compare_files(const std::vector<std::string>& a, const std::vector<std::string>& b,
                     const settings::RowSpec& rules, double alpha, const Params& contents = {});

// Judges and explains stored profiles, of which each is one run. Each side is files or folders of files.
Report compare_profiles(const std::vector<std::string>& a, const std::vector<std::string>& b,
                        const settings::RowSpec& rules, double alpha);

}  // namespace regress::compare
