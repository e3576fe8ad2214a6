#include "formats/dates.hpp"

#include <cmath>
#include <ctime>

#include "results/units.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// Cuts it out of the text with its zone, and gives it as seconds after midnight in UTC.
std::int64_t take_time_of_day(std::string& text) {
    static const Regex time(R"((?i)[T ,]+(\d\d?):(\d\d)(?::(\d\d)[.\d]*)?(?: ?([AP])M)? ?(?:Z|UTC|GMT)?)");
    static const Regex zone(R"( ?([+-])(\d\d):?(\d\d)?\z)");
    const Regex::Groups found = time.find(text);
    if (found.empty()) return 0;
    const auto whole = [](std::string_view digits) {
        return static_cast<std::int64_t>(parse_number(digits).value_or(0));
    };
    std::int64_t hours = whole(found[1]);
    if (!found[4].empty()) hours = hours % 12 + (found[4] == "P" || found[4] == "p" ? 12 : 0);
    std::int64_t seconds = 3600 * hours + 60 * whole(found[2]) + whole(found[3]);
    std::string after = text.substr(end_of(found[0], text));
    if (const Regex::Groups offset = zone.find(after); !offset.empty()) {
        seconds += (offset[1] == "-" ? 1 : -1) * (3600 * whole(offset[2]) + 60 * whole(offset[3]));
        after.resize(start_of(offset[0], after));
    }
    text = trim(text.substr(0, start_of(found[0], text)) + " " + after);
    return seconds;
}

}  // namespace

std::optional<std::int64_t> moment_in(const std::string& text, DateOrder order) {
    if (const auto seconds = parse_number(text))
        return std::abs(*seconds) < 1e18 ? std::optional(static_cast<std::int64_t>(*seconds)) : std::nullopt;
    static const Regex weekday(R"((?i)\A(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )");
    static const Regex mark(R"([-/., ]+)");
    static const Regex year_first(R"(\A\d{4}\D)");
    static const Regex dotted(R"(\A\d\d?\.\d\d?\.)");
    std::string date = text;
    const std::int64_t time_of_day = take_time_of_day(date);
    weekday.replace_all(date, "");
    const bool is_day_first = order == DateOrder::day_first || dotted.is_in(date);
    const bool is_year_first = year_first.is_in(date);
    mark.replace_all(date, " ");
    const std::string in_numbers = is_day_first ? "%d %m " : "%m %d ";
    for (const std::string day : {in_numbers.c_str(), "%d %b ", "%b %d "}) {
        for (const char* year : {"%y", "%Y"}) {
            std::tm parts{};
            const char* end =
                strptime(date.c_str(), is_year_first ? "%Y %m %d" : (day + year).c_str(), &parts);
            if (end != nullptr && *end == '\0') return timegm(&parts) + time_of_day;
        }
    }
    return std::nullopt;
}

}  // namespace regress::formats
