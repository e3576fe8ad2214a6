#include "measure/printed_time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "results/units.hpp"
#include "util/regex.hpp"

namespace regress::measure {
namespace {

// Only the last part has a fraction, which tells it from the columns of a table.
std::string time_in_parts() {
    const std::string hours = " ?(?:hours?|hrs?|h)";
    const std::string minutes = " ?(?:minutes?|mins?|m)";
    const std::string seconds = " ?(?:seconds?|secs?|s)";
    const std::string last = R"(,? ?\d+(?:\.\d+)?)";
    return R"(\d+(?:(?:)" + hours + R"((?:,? ?\d+)" + minutes + ")?|" + minutes + ")" + last + seconds + "|" +
           hours + last + minutes + R"(|s\d+ms)\b)";
}

// As GNU time prints it. Only the words on its line tell 1:10.50 from a key and a value.
std::optional<std::string_view> clock_around(std::string_view part, std::string_view text) {
    static const Regex clock(R"((?:\A|[^\w.:]|[a-z]:)(\d+:[0-5]\d(?::[0-5]\d(?:\.\d+)?|\.\d+)))");
    static const Regex of_time(R"((?i)elapsed|real|wall|took|total|duration|time)");
    constexpr std::size_t reach = 64;
    const std::size_t start = start_of(part, text);
    const std::size_t end = end_of(part, text);
    const std::string_view before = text.substr(start - std::min(start, reach), std::min(start, reach));
    const std::string_view after = text.substr(end, reach);
    const std::size_t from = start_of(before, text) + (before.rfind('\n') + 1);
    const std::string_view line = text.substr(from, end - from + std::min(after.find('\n'), after.size()));
    if (line.find(':') == std::string_view::npos || !of_time.is_in(line)) return std::nullopt;
    for (const Regex::Groups& found : clock.find_all(line)) {
        if (start_of(found[1], text) <= start && end_of(found[1], text) >= end) return found[1];
    }
    return std::nullopt;
}

}  // namespace

std::string short_time_unit(const std::string& word) {
    static const std::array<std::pair<Regex, const char*>, 6> spellings{{
        {Regex(R"((?i)\A(?:nsecs?|nanos(?:ec(?:ond)?s?)?)\z)"), "ns"},
        {Regex(R"((?i)\A(?:usecs?|micros(?:ec(?:ond)?s?)?)\z)"), "us"},
        {Regex(R"((?i)\A(?:msecs?|millis(?:ec(?:ond)?s?)?)\z)"), "ms"},
        {Regex(R"((?i)\Asec(?:ond)?s?\z)"), "s"},
        {Regex(R"((?i)\Amin(?:ute)?s?\z)"), "min"},
        {Regex(R"((?i)\Ah(?:ou)?rs?\z)"), "h"},
    }};
    for (const auto& [spelling, unit] : spellings) {
        if (spelling.is_in(word)) return unit;
    }
    return word;
}

std::string_view whole_time(std::string_view part, std::string_view text) {
    static const Regex any(time_in_parts());
    // A time starts neither within a word, nor within a colour code, which ends like a count of minutes.
    static const Regex token(R"(\x1b\[[\d;]*m|()" + time_in_parts() + R"()|\d+\.\d+|\w+)");
    constexpr std::size_t longest_time = 48;
    if (const std::optional<std::string_view> clock = clock_around(part, text)) return *clock;
    const std::size_t start = start_of(part, text);
    const std::size_t from = start - std::min(start, longest_time);
    const std::string_view around = text.substr(from, end_of(part, text) - from + longest_time);
    if (!any.is_in(around)) return part;
    for (const Regex::Groups& found : token.find_all(around)) {
        if (!found[1].empty() && start_of(found[1], text) <= start &&
            end_of(found[1], text) >= end_of(part, text))
            return found[1];
    }
    return part;
}

std::optional<double> seconds_in_parts(std::string_view text) {
    static const Regex whole(R"(\A)" + time_in_parts() + R"(\z)");
    static const Regex part(R"(([\d.]+) ?([a-z]+))");
    static const Regex clock(R"(\A(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)\z)");
    if (const Regex::Groups found = clock.find(text); !found.empty())
        return parse_time(fmt::format("0{}h{}m{}s", found[1], found[2], found[3]));
    if (!whole.is_in(text)) return std::nullopt;
    std::string plain;
    for (const Regex::Groups& found : part.find_all(text))
        plain.append(found[1]).append(short_time_unit(std::string(found[2])));
    return parse_time(plain);
}

}  // namespace regress::measure
