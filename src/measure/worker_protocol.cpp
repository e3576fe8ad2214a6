#include "measure/worker_protocol.hpp"

#include <fmt/core.h>

#include "results/errors.hpp"
#include "results/units.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

constexpr const char* protocol = "1";
constexpr std::string_view note_line = "note ";
constexpr std::string_view calls_word = "calls=";

}  // namespace

std::vector<std::string> write_request(const WorkerRequest& request) {
    std::vector<std::string> words{protocol,
                                   request.case_name,
                                   request.device,
                                   std::to_string(request.devices),
                                   request.cold ? "cold" : "hot",
                                   request.device_time ? "device-time" : "host-time"};
    if (request.calls > 0) words.back() = fmt::format("{}{}", calls_word, request.calls);
    words.insert(words.end(), request.variants.begin(), request.variants.end());
    return words;
}

WorkerRequest read_request(const std::vector<std::string>& words) {
    constexpr std::size_t first_variant = 6;
    if (words.size() <= first_variant || words[0] != protocol) {
        throw UsageError(fmt::format(
            "worker is started by regress itself, with protocol {}; use regress run --variant NAME",
            protocol));
    }
    const std::size_t calls = words[5].starts_with(calls_word)
                                  ? parse_count(words[5].substr(calls_word.size()), worker_word, 1)
                                  : 0;
    return {words[1],
            words[2],
            parse_count(words[3], worker_word, 1),
            words[4] == "cold",
            words[5] == "device-time",
            {words.begin() + first_variant, words.end()},
            calls};
}

std::string write_readings(const std::vector<Reading>& readings) {
    std::string text;
    for (const Reading& reading : readings) {
        text += "reading\n";
        for (const auto& [name, value] : reading.values) text += fmt::format("value {} {}\n", name, value);
        for (const auto& [name, value] : reading.counters)
            text += fmt::format("counter {} {}\n", name, value);
        for (const std::string& note : reading.notes) text += fmt::format("{}{}\n", note_line, note);
        if (reading.several_cores) text += "threads\n";
    }
    return text;
}

std::vector<Reading> read_readings(std::string_view output) {
    std::vector<Reading> readings;
    for (const std::string& line : split(output, '\n')) {
        if (line == "reading") readings.emplace_back();
        if (readings.empty()) continue;
        if (line == "threads") readings.back().several_cores = true;
        if (line.starts_with(note_line)) readings.back().notes.push_back(line.substr(note_line.size()));
        const std::vector<std::string> words = split(line, ' ');
        const auto number = parse_number(words.back());
        if (words.size() != 3 || !number) continue;
        if (words[0] == "value") readings.back().values[words[1]] = *number;
        if (words[0] == "counter") readings.back().counters[words[1]] = *number;
    }
    return readings;
}

}  // namespace regress
