#include "util/regex.hpp"

#include <re2/re2.h>

#include <stdexcept>

#include "util/strings.hpp"

namespace regress {

Regex::Regex(const std::string& pattern)
    : compiled_(std::make_shared<const RE2>("(?m)" + pattern, RE2::Latin1)) {
    if (!compiled_->ok()) throw std::invalid_argument(compiled_->error());
}

Regex::Groups Regex::search(std::string_view text, std::size_t from, bool anchored) const {
    std::vector<re2::StringPiece> found(compiled_->NumberOfCapturingGroups() + 1);
    Groups groups;
    if (from <= text.size() && compiled_->Match({text.data(), text.size()}, from, text.size(),
                                                anchored ? RE2::ANCHOR_START : RE2::UNANCHORED, found.data(),
                                                static_cast<int>(found.size()))) {
        for (const re2::StringPiece& group : found) groups.emplace_back(group.data(), group.size());
    }
    return groups;
}

Regex::Groups Regex::find(std::string_view text, std::size_t from) const {
    return search(text, from, false);
}

Regex::Groups Regex::match_start(std::string_view text) const {
    return search(text, 0, true);
}

std::string escape_in_pattern(std::string_view text) {
    return escape(text, R"(\^$.|?*+()[]{})");
}

bool Regex::is_in(std::string_view text) const {
    return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace regress
