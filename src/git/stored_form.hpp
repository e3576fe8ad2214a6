#pragma once

#include "git/file_version.hpp"

namespace regress::git {

// These files of the working tree as `git add` would store them on top of the commit: through their clean
// filters, and with git's line ends. Neither the index nor the repository gains anything.
Edits in_stored_form(Edits files, const Repository& repository, const std::string& commit);

}  // namespace regress::git
