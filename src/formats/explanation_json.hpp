// The parts of our own JSON that say why something is slower.
#pragma once

#include "formats/json_document.hpp"
#include "results/report.hpp"

namespace regress::formats {

Json to_json(const Explanation& explanation);
Json to_json(const std::vector<Hunk>& hunks);

Explanation read_explanation(const JsonValue& json);
std::vector<Hunk> read_hunks(const JsonValue& json, std::string_view key);

}  // namespace regress::formats
