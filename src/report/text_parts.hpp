// The pieces that text reports are made of.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/row.hpp"

namespace regress {

enum class Colour : std::uint8_t { off, on };

// Any text as one harmless line, with its end.
std::string line(std::string_view text);

// Paragraphs that are empty leave no gap.
std::string paragraphs(std::vector<std::string> parts);

std::string row_text(const Row& row, Colour colour);

}  // namespace regress
