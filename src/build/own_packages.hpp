// A command that takes a package from elsewhere than its side's own installation runs the same on both sides,
// and would pass for unchanged. Both of these throw TransientFailure, whose subject is `who`.
#pragma once

#include "build/build_tree.hpp"

namespace regress::build {

// Against those of --packages, and those that a setup or a build has installed in the checkout or its
// {prefix}.
void require_own_packages(const trace::FileTrace& files, const BuildTree& tree, const std::string& who);

// A run has to open something of its --packages, unless a build may have bundled them.
void require_use_of_packages(const trace::FileTrace& files, const BuildTree& tree, const std::string& who);

}  // namespace regress::build
