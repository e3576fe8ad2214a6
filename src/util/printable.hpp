#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace regress::inline util {

// The text as one line that a terminal only displays: control characters and broken UTF-8 become \xNN.
std::string printable(std::string_view text);

// The same, keeping line breaks and tabs.
std::string printable_lines(std::string_view text);

// Valid UTF-8 cut to `width` columns, ending in an ellipsis where something was cut.
std::string shorten(std::string_view text, std::size_t width);

// The columns that valid UTF-8 takes on a terminal.
std::size_t columns_of(std::string_view text);

// The bytes of as much of it as fits into so many columns, and of one character at least.
std::size_t bytes_within(std::string_view text, std::size_t columns);

}  // namespace regress::inline util
