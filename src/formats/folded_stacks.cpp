#include <fmt/core.h>

#include "formats/read_profile.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// py-spy writes "name (file:line)", where the line is the one that ran and not the function's first.
// Other tools end a name with its kind, as in "_[k]" for the kernel.
Frame folded_frame(std::string_view text) {
    static const Regex with_file(R"((.+) \(([^()]*[./<][^()]*?)(?::\d+)?\)\z)");
    static const Regex with_kind(R"((.+)_\[([kjiw01])\]\z)");
    if (const Regex::Groups parts = with_file.match_start(text); !parts.empty())
        return {std::string(parts[1]), std::string(parts[2])};
    if (const Regex::Groups parts = with_kind.match_start(text); !parts.empty())
        return {.name = std::string(parts[1]), .is_own = parts[2] != "k"};
    return {std::string(text)};
}

}  // namespace

Profile read_folded_stacks(const SourceText& source) {
    static const Regex lines(R"([^\n]+)");
    static const Regex counted(R"((.*?)[ \t]*(?:\A|[ \t])(\d[\d.,]*(?:[eE][+-]?\d+)?)\z)");
    static const Regex has_two_counts(R"([ \t]\d[\d.]*\z)");
    Profile profile{.unit = "samples"};
    FramePlaces places(profile);
    bool all_have_two_counts = true;
    for (const Regex::Groups& found : lines.find_all(source.text())) {
        const std::string_view line = trim(found[0]);
        if (line.empty() || line.starts_with('#')) continue;
        const Regex::Groups parts = counted.match_start(line);
        if (parts.empty())
            source.reject(line, fmt::format("'{}' is no stack with a count, like main;parse 12; give folded "
                                            "stacks or a Chrome trace",
                                            shorten(printable(line), 60)));
        all_have_two_counts = all_have_two_counts && has_two_counts.is_in(parts[1]);
        Stack& stack = profile.stacks.emplace_back(Stack{.amount = source.number(parts[2])});
        for (const std::string& frame : split(parts[1], ';')) {
            if (!trim(frame).empty()) stack.frames.push_back(places.place_of(folded_frame(trim(frame))));
        }
    }
    if (all_have_two_counts && !profile.stacks.empty())
        source.reject(source.text(), "each stack has two counts, as in a diff; give each side's own profile");
    return profile;
}

}  // namespace regress::formats
