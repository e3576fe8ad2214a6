#pragma once

#include <memory>

#include "elsewhere/listing.hpp"
#include "process/executor.hpp"

namespace regress::elsewhere {

// For a job that compares places: it stays here, and has a station in each of them start and time the runs.
// The commands that lead there start in `folder`.
std::unique_ptr<process::Executor> venues_executor(Cargo cargo, fs::path folder);

}  // namespace regress::elsewhere
