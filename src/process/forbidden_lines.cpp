#include "process/forbidden_lines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/colours.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"

namespace regress::process {

ForbiddenLines::ForbiddenLines(const std::vector<std::string>& patterns) {
    for (const std::string& pattern : patterns) patterns_.emplace_back(pattern, Place::of_option("fail-on"));
}

void ForbiddenLines::add(std::string_view bytes) {
    constexpr std::size_t longest_line = 65536;
    if (patterns_.empty() || !problem_.empty()) return;
    unfinished_ += bytes;
    // So that $ matches before a terminal's or Windows' line end too.
    std::ranges::replace(unfinished_, '\r', '\n');
    const std::size_t whole = unfinished_.rfind('\n') + 1;
    look_at(std::string_view(unfinished_).substr(0, whole));
    unfinished_.erase(0, whole);
    if (unfinished_.size() <= 2 * longest_line) return;
    look_at(unfinished_);
    unfinished_.erase(0, unfinished_.size() - longest_line);
}

const std::string& ForbiddenLines::finish() {
    look_at(unfinished_);
    return problem_;
}

void ForbiddenLines::look_at(std::string_view printed) {
    // This runs beside the measured program, so plain output is not copied.
    const bool has_codes = printed.find('\x1b') != std::string_view::npos;
    for (const Regex& pattern : patterns_) {
        if (!problem_.empty()) return;
        std::string copy(has_codes ? printed : "");
        strip_colours_for(pattern, copy);
        const std::string_view lines = has_codes ? copy : printed;
        const Regex::Groups found = pattern.find(lines);
        if (found.empty()) continue;
        const std::string_view rest =
            lines.substr(lines.substr(0, start_of(found[0], lines)).rfind('\n') + 1);
        problem_ = fmt::format("printed '{}', which matches --fail-on '{}'",
                               shorten(printable(trim(rest.substr(0, rest.find('\n')))), 80), pattern.text());
    }
}

}  // namespace regress::process
