#include "util/regex.hpp"

#include <re2/re2.h>

#include <stdexcept>

#include "util/strings.hpp"

namespace regress::inline util {

Regex::Regex(const std::string& pattern)
    : text_(pattern), compiled_(std::make_shared<const RE2>("(?m)" + pattern, RE2::Latin1)) {
    if (!compiled_->ok()) throw std::invalid_argument(compiled_->error());
}

Regex::Regex(const std::string& pattern, const Place& place)
    : text_(pattern), compiled_(std::make_shared<const RE2>("(?m)" + pattern, RE2::Quiet)) {
    // Compiled again as typed, so that an error quotes only what the user wrote.
    if (const RE2 typed(pattern, RE2::Quiet); !typed.ok())
        throw OptionError(place,
                          "'{}' is not a regular expression ({}); the syntax is RE2's, without look-around "
                          "or back-references",
                          pattern, typed.error());
}

bool Regex::has_group() const {
    return compiled_->NumberOfCapturingGroups() > 0;
}

std::string Regex::name_of_first_group() const {
    const std::map<int, std::string>& names = compiled_->CapturingGroupNames();
    return names.contains(1) ? names.at(1) : "";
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

std::vector<Regex::Groups> Regex::find_all(std::string_view text) const {
    std::vector<Groups> all;
    for (Groups found = find(text); !found.empty(); found = find(text, end_of(found[0], text)))
        all.push_back(found);
    return all;
}

void Regex::replace_all(std::string& text, const char* by) const {
    RE2::GlobalReplace(&text, *compiled_, by);
}

std::string escape_in_pattern(std::string_view text) {
    // Not the closing brackets: they need none, and Google Benchmark's POSIX expressions refuse it.
    return escape(text, R"(\^$.|?*+()[{)");
}

bool Regex::is_in(std::string_view text) const {
    return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace regress::inline util
