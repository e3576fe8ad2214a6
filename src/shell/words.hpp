#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regress::shell {

// The words of a command line that needs nothing from a shell but the removal of quotes.
std::optional<std::vector<std::string>> plain_words(std::string_view line);

// What to start for a command line: its own words where that is the same, otherwise a shell.
std::vector<std::string> words_for(std::string_view line);

// The text as one word of a shell command.
std::string quote(std::string_view text);

// The same for a command that is printed: it stays on one line, with $'\n' for a line break.
std::string quote_in_one_line(std::string_view text);

// The text as it must be written between single quotes.
std::string escape_in_single_quotes(std::string_view text);

// A command line that a shell splits into exactly these words.
std::string command_line(const std::vector<std::string>& words);

}  // namespace regress::shell
