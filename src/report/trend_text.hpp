#pragma once

#include <string>

#include "report/text_style.hpp"
#include "results/trend.hpp"

namespace regress::report {

// Each series drawn, with its changes marked.
std::string trends_text(const HistoryReport& report, const TextStyle& style);

}  // namespace regress::report
