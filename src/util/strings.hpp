#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace regress::inline util {

// The pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

// The pieces with `separator` between them.
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

// The text without white space at either end.
std::string_view trim(std::string_view text);

// Every line of the text behind `prefix`, each ending in a newline.
std::string indent(std::string_view text, std::string_view prefix);

// The text with a backslash before each of the special characters.
std::string escape(std::string_view text, std::string_view special);

// "1 pair", "20 pairs".
std::string count_of(std::size_t count, std::string_view noun);

// Whether the text is letters, digits and underscores, and does not start with a digit.
bool is_identifier(std::string_view text);

}  // namespace regress::inline util
