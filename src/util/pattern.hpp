#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "util/errors.hpp"

namespace re2 {
class RE2;
}

namespace regress {

// A user's regular expression. ^ and $ match at each line's ends. Matching takes linear time.
class Pattern {
public:
    struct Match {
        std::size_t start;
        std::size_t end;
        std::string_view first_group;
    };

    // `place` is what to name if the text is no pattern.
    Pattern(const std::string& text, const Place& place);

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] bool has_group() const;

    // The first match that starts at or after `from`.
    [[nodiscard]] std::optional<Match> find(std::string_view subject, std::size_t from = 0) const;

private:
    std::string text_;
    std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace regress
