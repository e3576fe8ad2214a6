#pragma once

#include "settings/settings.hpp"
#include "store/baselines.hpp"
#include "util/progress.hpp"

namespace regress {

struct Recorded {
    Snapshot snapshot;
    Params programs;  // the bytes of each copy that it names
};

// Measures one side, and notes how its code can be run again. Of its provenance the report has only the
// machine.
Recorded record(const Definitions& definitions, Progress& progress);

}  // namespace regress
