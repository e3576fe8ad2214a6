// Reports get pasted and baselines committed, so a token that was passed with --env must reach neither.
#pragma once

#include <string>
#include <vector>

namespace regress::process {

// Whether it is NAME=VALUE, with a name such as API_TOKEN.
bool assigns_a_secret(const std::string& assignment);

// As `command_line`, but a secret's value is left for the shell to fill in: NAME="$NAME".
std::string command_line_without_secrets(const std::vector<std::string>& words);

}  // namespace regress::process
