#include "formats/direction_column.hpp"

#include <algorithm>

#include "results/direction.hpp"

namespace regress::formats {

DirectionColumn::DirectionColumn(const CsvRow& titles, std::span<const CsvRow> rows) {
    static const Regex title(R"(\A(?:better|direction|(?:is_)?[a-z]+_(?:is_?)?better)\z)");
    for (std::size_t at = 0; at < titles.size() && place_ == no_column; ++at) {
        const std::string words = snake_title(titles[at].text);
        if (!title.is_in(words)) continue;
        place_ = at;
        if_true_ = stated_better(words);
        // A "direction" may as well be "read" or "write".
        if (std::ranges::none_of(rows, [&](const CsvRow& row) { return of(row).has_value(); }))
            place_ = no_column;
    }
}

std::optional<Better> DirectionColumn::of(const CsvRow& row) const {
    static const Regex truth(R"((?i)\A(?:(true|y(?:es)?|1(?:[.,]0)?)|false|no?|0(?:[.,]0)?)\z)");
    const std::string& text = text_in(row, place_);
    if (text.empty()) return std::nullopt;
    if (!if_true_) {
        const std::optional<Better> named = better_named(plain_title(text));
        return named ? named : stated_better(text);
    }
    const Regex::Groups found = truth.find(text);
    if (found.empty()) return std::nullopt;
    return found[1].empty() ? opposite_of(*if_true_) : *if_true_;
}

}  // namespace regress::formats
