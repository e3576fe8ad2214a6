#pragma once

#include <string>
#include <vector>

#include "report/text_parts.hpp"
#include "results/report.hpp"

namespace regress {

// For people. Users' text cannot send commands to the terminal.
std::string write_text(const Report& report, Colour colour);
std::string write_text(const BisectReport& report, Colour colour);

// Each distinct error once, with the output that it quotes.
std::string write_errors(const std::vector<Row>& rows);

}  // namespace regress
