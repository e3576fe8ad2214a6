#include "measure/extractor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/printed_time.hpp"
#include "results/units.hpp"
#include "util/colours.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

constexpr std::size_t reach_of_a_glance = 200;

// 1,234 may hold a decimal comma, unless another number on its line has a decimal point.
bool has_plain_marks(std::string_view number, std::string_view text) {
    static const Regex one_comma(R"(\A\d+,\d+\z)");
    static const Regex with_point(R"((?:\A|[^\w.])\d+\.(?:\d\d?|\d{4,})(?:[^\d.]|\z))");
    if (!parse_written_number(number, '.')) return false;
    if (!one_comma.is_in(number)) return true;
    const std::size_t start = start_of(number, text);
    const std::string_view before =
        text.substr(start - std::min(start, reach_of_a_glance), std::min(start, reach_of_a_glance));
    const std::string_view after = text.substr(end_of(number, text), reach_of_a_glance);
    return with_point.is_in(before.substr(before.rfind('\n') + 1)) ||
           with_point.is_in(after.substr(0, after.find('\n')));
}

std::string word_after(std::string_view number, std::string_view text) {
    static const Regex word(R"([ \t]?([A-Za-z\xC2\xCE](?:[\w./\xB5\xBC]*[A-Za-z])?))");
    // As in "avg 12 min 3".
    static const Regex label(R"( (?:m|min|h) *[=:\d])");
    // Further off or in brackets, a word is more often something else. These can be nothing but units.
    static const Regex padded(
        R"([ \t]*[(\[]?((?:[mun]|\xC2\xB5)?s(?:ec(?:ond)?s?)?(?:/\w+)?|minutes|[kKMGT]i?B|\w+/s)(?:[^\w=:/]|\z))");
    std::string after(text.substr(end_of(number, text), reach_of_a_glance));
    strip_colours(after);
    Regex::Groups found = word.match_start(after);
    if (found.empty()) found = padded.match_start(after);
    return found.empty() || !label.match_start(after).empty() ? "" : std::string(found[1]);
}

Printed printed_in(const Regex::Groups& match, std::string_view text) {
    static const Regex with_unit(R"(\A([\d.,' _]*\d(?:[eE][+-]?\d+)?) ?([A-Za-z\xC2\xCE]\S*)?\z)");
    const std::string_view whole = trim(whole_number(match, text));
    if (const std::optional<double> seconds = seconds_in_parts(whole))
        return {fmt::format("{}", *seconds), "s", !parse_number(match[1])};
    const Regex::Groups parts = with_unit.find(whole);
    if (parts.empty()) return {std::string(whole)};
    Printed printed{std::string(parts[1]), std::string(parts[2]), !parts[2].empty()};
    // A space at the group's end is how a user says that the next word is no unit.
    if (!printed.has_own_unit && !match[1].ends_with(' ')) printed.unit = word_after(parts[1], text);
    // Commas that the group did not take may part several numbers.
    if (std::ranges::count(whole, ',') == std::ranges::count(match[1], ',') &&
        has_plain_marks(parts[1], text))
        std::erase_if(printed.number, [](char mark) {
            return std::string_view(",' _").find(mark) != std::string_view::npos;
        });
    return printed;
}

}  // namespace

std::string_view whole_number(const Regex::Groups& match, std::string_view text) {
    // A sign or a leading point counts only where a word starts: not in "run-5", nor in "done...5".
    static const Regex number(R"((?:(?:^|[\s=:(])(-\.?|\.)|)\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?)");
    constexpr std::size_t longest_number = 64;
    if (match.size() < 2 || match[1].empty()) return text.substr(0, 0);
    std::size_t start = start_of(match[1], text);
    std::size_t end = end_of(match[1], text);
    if (const std::string_view time = whole_time(match[1], text); time.size() > match[1].size()) return time;
    const auto could_go_on = [&](std::size_t at) {
        return at < text.size() &&
               std::string_view("0123456789.,eE+-").find(text[at]) != std::string_view::npos;
    };
    const bool is_open_before = start == start_of(match[0], text) && could_go_on(start - 1);
    const bool is_open_after = end == end_of(match[0], text) && could_go_on(end);
    if (!is_open_before && !is_open_after) return match[1];

    const std::size_t from = start - std::min(start, longest_number);
    for (const Regex::Groups& found : number.find_all(text.substr(from, end - from + longest_number))) {
        const std::size_t first = start_of(found[found[1].empty() ? 0 : 1], text);
        const std::size_t last = end_of(found[0], text);
        if (is_open_before && first < start && last > start) start = first;
        if (is_open_after && first < end && last > end) end = last;
    }
    return text.substr(start, end - start);
}

void Extractor::add(std::string_view bytes) {
    window_ += bytes;
    if (window_.size() < 8 * longest_match) return;
    strip_colours_for(pattern_, window_);
    if (window_.size() <= longest_match) return;
    // A match that starts later than this might go on in bytes that have not come yet.
    const std::size_t limit = window_.size() - longest_match;
    take_matches_before(limit);
    // One byte stays, for ^ and \b to look back at.
    window_.erase(0, std::max(next_, limit) - 1);
    next_ = 1;
}

const std::vector<Printed>& Extractor::finish() {
    strip_colours_for(pattern_, window_);
    take_matches_before(window_.size());
    return kept_;
}

void Extractor::take_matches_before(std::size_t limit) {
    Regex::Groups last;
    for (auto match = pattern_.find(window_, next_); !match.empty() && start_of(match[0], window_) < limit;
         match = pattern_.find(window_, next_)) {
        // A pattern such as ([0-9]*) matches nothing almost everywhere, and that is no value.
        if (!match[0].empty() && matches_ != most_) {
            ++matches_;
            if (keep_ == Keep::all) kept_.push_back(printed_in(match, window_));
            last = match;
        }
        next_ = end_of(match[0], window_) + (match[0].empty() ? 1 : 0);
    }
    if (keep_ == Keep::last && !last.empty()) kept_ = {printed_in(last, window_)};
}

}  // namespace regress::measure
