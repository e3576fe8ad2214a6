#include "util/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "util/strings.hpp"

namespace regress::inline util {
namespace {

// Edits between two names, where swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> before_last(to.size() + 1);
    std::vector<std::size_t> last(to.size() + 1);
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= from.size(); ++i) {
        std::swap(before_last, last);
        std::swap(last, row);
        row[0] = i;
        for (std::size_t j = 1; j <= to.size(); ++j) {
            row[j] =
                std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
            const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
            if (swapped) row[j] = std::min(row[j], before_last[j - 2] + 1);
        }
    }
    return row.back();
}

std::vector<std::string> in_quotes(std::vector<std::string> names) {
    for (std::string& name : names) name = fmt::format("'{}'", name);
    return names;
}

}  // namespace

std::vector<std::string> nearest_names(std::string_view typed, const std::vector<std::string>& known) {
    const std::size_t reach = std::clamp<std::size_t>(typed.size() / 3, 1, 4);
    std::vector<std::pair<std::size_t, std::string>> ranked;
    for (const std::string& name : known) {
        const std::size_t distance = edit_distance(typed, name);
        const bool is_part = typed.size() >= 3 && name.find(typed) != std::string::npos;
        if (distance <= reach || is_part) ranked.emplace_back(distance, name);
    }
    std::ranges::sort(ranked);
    std::vector<std::string> names;
    for (const auto& [distance, name] : ranked) {
        if (names.size() < 3 && distance <= ranked.front().first + 1) names.push_back(name);
    }
    return names;
}

std::string suggest(std::string_view typed, const std::vector<std::string>& known, std::string_view if_none) {
    if (known.empty()) return std::string(if_none);
    const std::vector<std::string> near = nearest_names(typed, known);
    if (!near.empty()) return fmt::format("did you mean {}?", join(in_quotes(near), " or "));
    constexpr std::size_t most_listed = 8;
    std::vector<std::string> listed = known;
    listed.resize(std::min(most_listed, known.size()));
    return fmt::format("try {}{}", join(in_quotes(listed), ", "), known.size() > most_listed ? ", …" : "");
}

}  // namespace regress::inline util
