#pragma once

#include "workflows/job/runner_factory.hpp"

namespace regress::job {

// Throws TransientFailure unless the run took its packages from the tree's environment. Otherwise both sides
// would run the same, and pass for unchanged. `who` is the subject of the sentence.
void require_own_packages(const trace::FileTrace& files, const build::BuildTree& tree,
                          const std::string& who);

// Whether a side's setup, build or run may take its packages from this file. Many lists serve only a
// project's docs.
bool may_install_from(const std::string& file, const plan::Side& side, const plan::Planned& planned,
                      JobContext& job);

}  // namespace regress::job
