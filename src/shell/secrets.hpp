// Reports get pasted and baselines committed, so a secret must reach neither. A job runs what was typed, and
// each text is masked where it leaves the program: ${REGRESS_HIDDEN_NAME} then stands for a secret.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regress::shell {

// Whether a variable of this name and value holds one. A count or a word such as "on" is a setting.
bool is_secret(const std::string& name, const std::string& value);

// Make known the secrets in a variable, and in a text of the user's in any syntax: a flag, a header, a
// property, JSON, a connection string or a URL. Those in our own environment are known anyway.
void note_secrets_in(const std::string& name, const std::string& value);
void note_secrets_in(std::string_view text);

// The same for lines of a file, where only a literal counts: token = next() is code.
void note_secrets_in_source(std::string_view text);

std::string with_secrets_masked(std::string text);

// For what a run or a build printed, where a short word is masked too.
std::string output_with_secrets_masked(std::string text);

// Undoes the masks, from the variables REGRESS_HIDDEN_NAME or NAME, or from the secrets that are known.
// Those that it cannot undo stay, and `masks_in` names their variables.
std::string with_secrets_restored(std::string text);
std::vector<std::string> masks_in(std::string_view text);

}  // namespace regress::shell
