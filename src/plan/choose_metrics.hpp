#pragma once

#include <vector>

#include "results/row.hpp"
#include "settings/settings.hpp"

namespace regress {

struct Case;
struct Family;

// The metrics that the settings name, or else the usual ones. An unknown name is a UsageError.
std::vector<Metric> metrics_for_command(const Settings& settings);
std::vector<Metric> metrics_for_variant(const Settings& settings, const Family& family, const Case& chosen,
                                        bool on_host);

}  // namespace regress
