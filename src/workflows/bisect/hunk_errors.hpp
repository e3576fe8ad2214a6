#pragma once

#include <string_view>

#include "workflows/bisect/hunk_names.hpp"

namespace regress::bisect {

// Reads what a mix of hunks printed when it failed to build or run. Since `whole` works, each error lies
// between a hunk that the mix has and one that it lacks; this guesses at those from the error's places and
// names.
std::vector<search::Need> needs_shown_by(std::string_view output, const search::MemberSet& mix,
                                         const search::MemberSet& whole, const git::Changes& changes,
                                         const HunkNames& names);

}  // namespace regress::bisect
