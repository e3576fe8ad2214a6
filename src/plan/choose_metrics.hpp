#pragma once

#include <vector>

#include "measure/catalog.hpp"
#include "settings/specs.hpp"

namespace regress::plan {

// The metrics that the spec names, or else the usual ones. An unknown name is a UsageError.
std::vector<Metric> metrics_for_command(const settings::BenchmarkSpec& spec,
                                        const process::Executor& executor);
std::vector<Metric> metrics_for_variant(const settings::RowSpec& rows, const process::Executor& executor,
                                        const measure::FamilyInfo& family, const measure::Case& chosen,
                                        bool on_host);

}  // namespace regress::plan
