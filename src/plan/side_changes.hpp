#pragma once

#include "git/changes.hpp"
#include "plan/sides.hpp"

namespace regress::plan {

// The side's commit and its submodules. None for the working tree.
std::vector<git::Part> parts_of(const Side& side);

// From A's files to B's. None unless A is a commit. Throws TransientFailure.
git::Changes changes_between(const Side& a, const Side& b);

// None if the files cannot be read, which is no reason to lose a result.
std::vector<FileStat> diffstat_between(const Side& a, const Side& b);

}  // namespace regress::plan
