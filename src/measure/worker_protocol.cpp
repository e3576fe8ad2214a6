#include "measure/worker_protocol.hpp"

#include <fmt/core.h>

#include "results/units.hpp"
#include "text/strings.hpp"

namespace regress {

std::string write_readings(const std::vector<Reading>& readings) {
    std::string text;
    for (const Reading& reading : readings) {
        text += "reading\n";
        for (const auto& [name, value] : reading.values) text += fmt::format("value {} {}\n", name, value);
        for (const auto& [name, value] : reading.counters)
            text += fmt::format("counter {} {}\n", name, value);
    }
    return text;
}

std::vector<Reading> read_readings(std::string_view output) {
    std::vector<Reading> readings;
    for (const std::string& line : split(output, '\n')) {
        if (line == "reading") readings.emplace_back();
        const std::vector<std::string> words = split(line, ' ');
        const auto number = parse_number(words.back());
        if (readings.empty() || words.size() != 3 || !number) continue;
        if (words[0] == "value") readings.back().values[words[1]] = *number;
        if (words[0] == "counter") readings.back().counters[words[1]] = *number;
    }
    return readings;
}

}  // namespace regress
