// Fewer builds than halving takes: the commits that edit what got slower are tried first. A prior costs the
// error rate nothing, since every culprit is confirmed.
#pragma once

#include "workflows/bisect/hunk_search.hpp"

namespace regress::bisect {

// Where builds are dearer than profiles, profiles the row's ends, and gives the space's commits or packages
// their chances.
void suspect_by_profile(const Row& row, const HunkSearch::Setup& setup, SearchSpace& space);

}  // namespace regress::bisect
