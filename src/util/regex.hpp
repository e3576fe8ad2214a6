#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace regress {

// One of our own regular expressions, over bytes. ^ and $ match at each line's ends. It takes linear time.
class Regex {
public:
    // The whole match, then each group, as parts of the text. Empty if there was no match.
    using Groups = std::vector<std::string_view>;

    explicit Regex(const std::string& pattern);

    // The first match that starts at or after `from`.
    [[nodiscard]] Groups find(std::string_view text, std::size_t from = 0) const;

    // A match that starts at the text's start.
    [[nodiscard]] Groups match_start(std::string_view text) const;

    [[nodiscard]] bool is_in(std::string_view text) const;

private:
    [[nodiscard]] Groups search(std::string_view text, std::size_t from, bool anchored) const;

    std::shared_ptr<const re2::RE2> compiled_;
};

// A regular expression for exactly this text, in any common syntax.
std::string escape_in_pattern(std::string_view text);

// Where a part of the text starts, and where it ends.
inline std::size_t start_of(std::string_view part, std::string_view text) {
    return part.data() - text.data();
}

inline std::size_t end_of(std::string_view part, std::string_view text) {
    return start_of(part, text) + part.size();
}

}  // namespace regress
