#pragma once

#include <vector>

#include "measure/catalog.hpp"
#include "settings/specs.hpp"

namespace regress {

// The metrics that the spec names, or else the usual ones. An unknown name is a UsageError.
std::vector<Metric> metrics_for_command(const BenchmarkSpec& spec, const Executor& executor);
std::vector<Metric> metrics_for_variant(const RowSpec& rows, const Executor& executor,
                                        const FamilyInfo& family, const Case& chosen, bool on_host);

}  // namespace regress
