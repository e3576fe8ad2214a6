#pragma once

#include <array>
#include <variant>

#include "results/report.hpp"
#include "results/trend.hpp"

namespace regress {

// Whatever a command reports, and every writer takes.
using Document = std::variant<Report, BisectReport, HistoryReport>;

inline constexpr std::array format_names{"text", "json", "markdown", "junit", "html", "csv"};

}  // namespace regress
