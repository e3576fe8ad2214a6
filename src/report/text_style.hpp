// The pieces that text reports are made of. Users' text in them cannot send commands to a terminal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/row.hpp"

namespace regress::report {

enum class Colour : std::uint8_t { off, on };

struct TextStyle {
    Colour colour = Colour::off;
    std::size_t width = 0;  // in columns; 0 for no limit
    bool folds = true;      // many unchanged rows into one line
    bool is_verbose = false;

    // Each of these ends its last line, and gives nothing for no text.
    [[nodiscard]] std::string line(std::string_view text) const;
    [[nodiscard]] std::string lines(const std::vector<std::string>& texts,
                                    std::string_view margin = "") const;
    [[nodiscard]] std::string row(const Row& row, std::string_view opening = "") const;

    // With `word`, the name of a verdict, in its colour.
    [[nodiscard]] std::string sentence(std::string_view before, const std::string& word,
                                       std::string_view after) const;

    // Where it is broken, a shell joins it again.
    [[nodiscard]] std::string command(std::string_view label, std::string_view command) const;
};

// Paragraphs that are empty leave no gap.
std::string paragraphs(std::vector<std::string> parts);

}  // namespace regress::report
