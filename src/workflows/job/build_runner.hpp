#pragma once

#include <memory>

#include "measure/runner.hpp"
#include "plan/plan.hpp"
#include "plan/sides.hpp"

namespace regress::job {

// Times the side's build, each time in a fresh copy of its sources within `scratch`.
std::unique_ptr<measure::Runner> build_runner(const plan::Side& side, const plan::Planned& planned,
                                              const fs::path& scratch);

}  // namespace regress::job
