#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "util/errors.hpp"

namespace re2 {
class RE2;
}

namespace regress::inline util {

// A regular expression. ^ and $ match at each line's ends. It takes linear time.
class Regex {
public:
    // The whole match, then each group, as parts of the text. Empty if there was no match.
    using Groups = std::vector<std::string_view>;

    // One of our own, over bytes.
    explicit Regex(const std::string& pattern);
    // A user's, over UTF-8. `place` is what to name if it is malformed.
    Regex(const std::string& pattern, const Place& place);

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] bool has_group() const;
    // From (?P<name>…). Empty if the first group has none.
    [[nodiscard]] std::string name_of_first_group() const;

    // The first match that starts at or after `from`.
    [[nodiscard]] Groups find(std::string_view text, std::size_t from = 0) const;

    // A match that starts at the text's start.
    [[nodiscard]] Groups match_start(std::string_view text) const;

    [[nodiscard]] bool is_in(std::string_view text) const;
    // For an expression that cannot match the empty text.
    [[nodiscard]] std::vector<Groups> find_all(std::string_view text) const;
    void replace_all(std::string& text, const char* by) const;

private:
    [[nodiscard]] Groups search(std::string_view text, std::size_t from, bool anchored) const;

    std::string text_;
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

}  // namespace regress::inline util
