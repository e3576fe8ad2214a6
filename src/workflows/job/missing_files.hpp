#pragma once

#include <functional>

#include "build/build_tree.hpp"
#include "plan/sides.hpp"
#include "process/launch.hpp"

namespace regress::job {

// For a run of that side that has failed: what its checkout lacks and how to get it there, as the end of a
// sentence. Empty if nothing seems to be missing.
std::function<std::string(const process::Outcome&)> hints_for(const plan::Side& side,
                                                              const plan::Planned& planned,
                                                              const build::BuildTree& tree);

}  // namespace regress::job
