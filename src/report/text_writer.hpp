#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/report.hpp"

namespace regress {

enum class Colour : std::uint8_t { off, on };

// For people. Users' text cannot send commands to the terminal.
std::string write_text(const Report& report, Colour colour);
std::string write_text(const BisectReport& report, Colour colour);

// Each distinct error once, with the output that it quotes.
std::string write_errors(const std::vector<Row>& rows);

}  // namespace regress
