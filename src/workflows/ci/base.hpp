#pragma once

#include <string>

#include "git/repository.hpp"
#include "settings/option_resolver.hpp"

namespace regress::ci {

// The commit that a gate holds the working tree against.
struct Base {
    Commit commit;
    std::string description;  // such as "the merge base with origin/main"
    Commit head;
    bool has_uncommitted = false;
};

// Empty if neither CI's variables nor the clone tell.
std::string main_branch(const git::Repository& repository);

// The branch that changes are merged into, as far as CI's variables or the clone tell. Empty if neither does.
std::string usual_target(const git::Repository& repository);

// The merge base of HEAD with `against`. Where that is HEAD, and nothing but `config` is uncommitted, it is
// the branch's previous tip. Throws UsageError if there is none.
Base find_base(const git::Repository& repository, std::string against, const fs::path& config);

// The branch or commit that the CI service says a request or a queue's entry goes onto. Empty if it names
// none.
std::string target_of_service();

// The merge base of HEAD with that branch. Throws UsageError if the clone lacks it.
Commit fork_from(const git::Repository& repository, const std::string& against);

bool is_ancestor(const git::Repository& repository, const std::string& older, const std::string& newer);

// For `regress compare`: a config's benchmarks that have no two sides take side A from its [ci] table.
void take_side_from_gate(settings::OptionResolver& resolver);

}  // namespace regress::ci
