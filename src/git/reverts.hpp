#pragma once

#include <string>
#include <vector>
#include "git/repository.hpp"

namespace regress::git {

// The commits that may take back the change from `before` to `after`, as far as the text of the files shows.
// They lie on the first-parent line from `since` to `until`, and come oldest first. Throws TransientFailure
// if git does.
std::vector<std::string> possible_reverts(const Repository& repository, const std::string& before,
                                          const std::string& after, const std::string& since,
                                          const std::string& until);

}  // namespace regress::git
