// Numbers as people write and read them. `place` is the option or key to name in an error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "results/row.hpp"
#include "util/errors.hpp"

namespace regress::inline results {

// A finite decimal number that fills the text, whatever the locale.
std::optional<double> parse_number(std::string_view text);

// A number as harnesses and people write it: with its digits in groups, or as NaN or an infinity. Unless the
// decimal mark is given, it is a point, or a comma that cannot be parting groups of three.
std::optional<double> parse_written_number(std::string_view text, char decimal_mark = 0);

// "2%" or "0.02". A bare number of 1 or more is refused as ambiguous.
double parse_fraction(std::string_view text, const Place& place);

// "250ms", "90s", "1h30m" or bare seconds, in seconds.
double parse_duration(std::string_view text, const Place& place);

// A time with its units, such as "950us" or "1m30s", in seconds.
std::optional<double> parse_time(std::string_view text);

// "500M", "20GiB" or bare bytes, in bytes. The multiples are powers of 1024.
std::uint64_t parse_size(std::string_view text, const Place& place);

// A whole number of at least `least`.
std::uint64_t parse_count(std::string_view text, const Place& place, std::uint64_t least);

// The length of a time unit in seconds; absent for any other unit.
std::optional<double> seconds_in(std::string_view unit);

// What a value in one unit is multiplied by to be in the other. Absent if they measure different things.
// A time for each operation, such as ns/op, is a time.
std::optional<double> conversion(std::string_view from, std::string_view to);

// Three significant digits, in the multiple of the unit that suits: "10.1 ms", "3.20 MiB".
std::string format_value(double value, std::string_view unit);

// "40 s", "12 min" or "2.5 h".
std::string format_duration(double seconds);

// "5.9%", with as many digits as its size needs.
std::string format_percent(double fraction);

// A ratio as a signed change, "+5.9% (+2.1% to +9.4%)", or from twofold on as "×27.1 (×25.0 to ×29.3)".
std::string format_ratio(double ratio, std::optional<Interval> interval);

}  // namespace regress::inline results
