// Times as programs print them for people.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regress::measure {

// "min" for "minutes", and so on. Any other word stays.
std::string short_time_unit(const std::string& word);

// The time of several parts, such as 1m10.5s, 1:10.50 or "2 min 5 s", that this part of the text lies in, or
// else the part.
std::string_view whole_time(std::string_view part, std::string_view text);

// Absent unless the text is such a time.
std::optional<double> seconds_in_parts(std::string_view text);

}  // namespace regress::measure
