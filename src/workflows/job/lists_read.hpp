#pragma once

#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// Whether a side's setup, build or run may take its packages from this file. Many lists serve only a
// project's docs.
bool may_install_from(const std::string& file, const plan::Side& side, const plan::Planned& planned,
                      JobContext& job);

}  // namespace regress::job
