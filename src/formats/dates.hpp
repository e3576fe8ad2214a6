#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace regress::formats {

// How to read a date such as 3/4/2025.
enum class DateOrder : std::uint8_t { month_first, day_first };

// A date with an optional time of day, or a bare count of seconds, as seconds since 1970.
std::optional<std::int64_t> moment_in(const std::string& text, DateOrder order);

}  // namespace regress::formats
