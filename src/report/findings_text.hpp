#pragma once

#include <string>

#include "report/text_style.hpp"
#include "results/report.hpp"

namespace regress::report {

// What a bisect found between its ends: the charts, the culprits, and what is left.
std::string findings_text(const BisectReport& report, const TextStyle& style);

// Its diffstat, hunks, revert and builds.
std::string contents_text(const Culprit& culprit, const TextStyle& style);

}  // namespace regress::report
