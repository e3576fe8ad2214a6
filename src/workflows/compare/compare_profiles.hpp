#pragma once

#include <string>
#include <vector>

#include "results/report.hpp"
#include "settings/specs.hpp"

namespace regress::compare {

// Judges and explains stored profiles, of which each is one run. Each side is files or folders of files.
Report compare_profiles(const std::vector<std::string>& a, const std::vector<std::string>& b,
                        const settings::RowSpec& rules, double alpha);

}  // namespace regress::compare
