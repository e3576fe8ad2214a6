// Both ends of a command that is carried out elsewhere. The far regress runs the same command in its copy of
// the project, and ours shows and keeps the result.
#pragma once

#include <functional>

#include "elsewhere/listing.hpp"
#include "settings/option_resolver.hpp"

namespace regress::cli {

// Whether --via names one other place for the whole job, and we are not there yet.
bool goes_elsewhere(const settings::OptionSet& options);

// Both give the exit code. The second is for a command that only prints, and needs no project.
int execute_elsewhere(const settings::OptionResolver& resolver);
int ask_elsewhere(settings::CommandLine typed);

elsewhere::Cargo cargo_for(const settings::OptionResolver& resolver);

// Where the command of --via starts.
fs::path folder_of_via(const settings::OptionResolver& resolver);

// Whether the far job gets this variable from us, in place of its own. None holds a secret.
bool is_passed_on(const std::string& variable);

// The far end. `guarded` runs some work, prints what it throws, and gives the exit code.
using Guard = std::function<int(const std::function<int()>&)>;
int serve_far_job(const fs::path& folder, const Guard& guarded);

}  // namespace regress::cli
