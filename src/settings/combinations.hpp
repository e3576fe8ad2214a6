// Which options go together. An option either acts or is refused.
#pragma once

#include "settings/definition.hpp"

namespace regress::settings {

// Options come in layers: the top of a config, its table for the command, a benchmark, and the flags. The
// upper layer's replace the lower's, and remove those that do not go with them. Those that assign to names,
// such as
// --env, do so name by name.
void lay_over(const OptionSet& upper, OptionSet& lower);

// Removes each NAME=VALUE whose name starts one of `named`.
void drop_assignments(const std::vector<std::string>& named, std::vector<std::string>& from);

// Refuses two options that do not mix, and one that lacks what it needs.
void require_compatible(const OptionSet& options);

// Refuses a flag that would do nothing for any of the benchmarks.
void require_use_of(const OptionSet& typed, const std::vector<Definition>& benchmarks);

// An option that does not mix with this one, if they have any.
std::optional<Option> rival_of(const Option& option, const OptionSet& options);

// An option given three times or more names as many sides. This gives the options for the first against each
// of the others, or else the options as they are.
std::vector<OptionSet> each_against_the_first(const OptionSet& options);

}  // namespace regress::settings
