#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflows/baseline/old_code.hpp"

namespace regress::baseline {

// One of today's benchmark specs, and what the baseline holds for it.
struct Counterpart {
    const settings::BenchmarkSpec* now;
    std::unique_ptr<const settings::BenchmarkSpec> then;
    std::vector<Difference> changes;  // that the config has made to the workload since
    std::vector<const Row*> rows;
    std::optional<OldCode> old_code;

    // A recording of a single command or variant serves any other, and a recorded variant serves itself with
    // switches set.
    [[nodiscard]] std::string recorded_subject(const BenchmarkId& id) const;

    [[nodiscard]] const Row* row_for(BenchmarkId id, const Metric& metric) const;

    // What a suite holds is known only once it has run.
    [[nodiscard]] bool may_hold(const plan::Planned& planned) const;

    // The command or variant that the old side runs.
    [[nodiscard]] std::string old_subject(const plan::Planned& planned) const;
};

}  // namespace regress::baseline
