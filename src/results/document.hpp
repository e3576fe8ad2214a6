#pragma once

#include <variant>

#include "results/report.hpp"
#include "results/trend.hpp"

namespace regress::inline results {

// Whatever a command reports, and every writer takes.
using Document = std::variant<Report, BisectReport, HistoryReport>;

}  // namespace regress::inline results
