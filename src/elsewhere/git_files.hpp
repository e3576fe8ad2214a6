// A repository goes as its files, so that every spelling of a revision means the same there. Its hooks stay
// here, and so do its settings, which may hold passwords, but for those that decide what a checkout holds.
#pragma once

#include "elsewhere/bootstrap.hpp"
#include "elsewhere/listing.hpp"

namespace regress::elsewhere {

// The repository of this working tree, and those of its submodules.
void add_repository(const fs::path& tree, Listing& listing);

GitNeed git_need_of(const fs::path& root);

}  // namespace regress::elsewhere
