#pragma once

#include <memory>
#include "measure/layouts.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// Other layouts of the programs and libraries that the side's build linked and its runs use. The job outlives
// them.
std::shared_ptr<measure::Layouts> layouts_of(const plan::Side& side, const plan::Planned& planned,
                                             const build::BuildTree& tree, JobContext& job);

}  // namespace regress::job
