#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace regress {

// The text as one line that a terminal only displays: control characters and broken UTF-8 become \xNN.
std::string printable(std::string_view text);

// The same, keeping line breaks and tabs.
std::string printable_lines(std::string_view text);

// Valid UTF-8 cut to `width` characters, ending in an ellipsis where something was cut.
std::string shorten(std::string_view text, std::size_t width);

// The number of characters in valid UTF-8.
std::size_t length_of(std::string_view text);

}  // namespace regress
