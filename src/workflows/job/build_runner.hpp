#pragma once

#include <memory>

#include "build/build_cache.hpp"
#include "measure/runner.hpp"
#include "plan/plan.hpp"
#include "plan/sides.hpp"

namespace regress::job {

// Times the side's build, each time in a fresh copy of its sources , and without a compiler's cache.
std::unique_ptr<measure::Runner> build_runner(const plan::Side& side, const plan::Planned& planned,
                                              build::BuildCache& cache);

}  // namespace regress::job
