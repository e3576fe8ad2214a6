#pragma once

#include <string>
#include <vector>

#include "job/settings.hpp"
#include "results/report.hpp"

namespace regress {

// Judges stored results. Each side is files, folders of files, or "-" for standard input.
Report compare_files(const std::vector<std::string>& a, const std::vector<std::string>& b,
                     const Settings& settings);

}  // namespace regress
