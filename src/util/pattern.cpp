#include "util/pattern.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

#include "util/errors.hpp"

namespace regress {

Pattern::Pattern(const std::string& text, const Place& place) : text_(text) {
    // Compiled as typed first, so that an error quotes only what the user wrote.
    if (const RE2 typed(text, RE2::Quiet); !typed.ok()) {
        throw OptionError(place,
                          "'{}' is not a regular expression ({}); the syntax is RE2's, without look-around "
                          "or back-references",
                          text, typed.error());
    }
    compiled_ = std::make_shared<const RE2>("(?m)" + text, RE2::Quiet);
}

bool Pattern::has_group() const {
    return compiled_->NumberOfCapturingGroups() > 0;
}

std::optional<Pattern::Match> Pattern::find(std::string_view subject, std::size_t from) const {
    std::array<re2::StringPiece, 2> groups;
    const re2::StringPiece whole(subject.data(), subject.size());
    if (from > subject.size() ||
        !compiled_->Match(whole, from, subject.size(), RE2::UNANCHORED, groups.data(), has_group() ? 2 : 1)) {
        return std::nullopt;
    }
    const auto start = static_cast<std::size_t>(groups[0].data() - subject.data());
    return Match{start, start + groups[0].size(), {groups[1].data(), groups[1].size()}};
}

}  // namespace regress
