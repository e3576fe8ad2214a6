#pragma once

#include <string>

#include "git/repository.hpp"

namespace regress::ci {

// The commit that a gate holds the working tree against.
struct Base {
    Commit commit;
    std::string description;  // such as "the merge base with origin/main"
    Commit head;
    bool has_uncommitted = false;
};

// The branch that changes are merged into, as far as CI's variables or the clone tell. Empty if neither does.
std::string usual_target(const git::Repository& repository);

// The merge base of HEAD with `against`. Where that is HEAD, and nothing but `config` is uncommitted, it is
// the branch's previous tip. Throws UsageError if there is none.
Base find_base(const git::Repository& repository, std::string against, const fs::path& config);

}  // namespace regress::ci
