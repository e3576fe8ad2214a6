#pragma once

#include "settings/specs.hpp"
#include "store/baselines.hpp"
#include "util/progress.hpp"

namespace regress::baseline {

struct NewBaseline {
    store::Snapshot snapshot;
    Params programs;  // the bytes of each copy that it names
};

// Measures one side, and notes how its code can be run again. Of its provenance the report has only the
// machine.
NewBaseline record(const settings::JobSpec& job, Progress& progress);

}  // namespace regress::baseline
