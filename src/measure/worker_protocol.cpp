#include "measure/worker_protocol.hpp"

#include <fmt/core.h>

#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

std::vector<Sample> read_samples(std::string_view output) {
    constexpr std::string_view note_line = "note ";
    std::vector<Sample> samples;
    for (const std::string& line : split(output, '\n')) {
        if (line == "reading") samples.emplace_back();
        if (samples.empty()) continue;
        if (line == "threads") samples.back().several_cores = true;
        if (line.starts_with(note_line))
            samples.back().notes.add(Note::quoting(line.substr(note_line.size())));
        const std::vector<std::string> words = split(line, ' ');
        if (words[0] == "answer" && !samples.back().answer) samples.back().answer = Answer::from_line(line);
        if (words.size() != 3 || (words[0] != "value" && words[0] != "counter")) continue;
        if (const auto number = parse_number(words[2]); number && *number >= 0) {
            (words[0] == "value" ? samples.back().values : samples.back().counters)[words[1]] = *number;
        } else {
            samples.back().gaps[words[1]] = words[2];
        }
    }
    return samples;
}

}  // namespace

std::vector<std::string> write_requests(const std::vector<WorkerRequest>& requests) {
    std::vector<std::string> words{std::to_string(variants::protocol_version)};
    for (const WorkerRequest& request : requests) {
        if (words.size() > 1) words.emplace_back(variants::request_separator);
        words.insert(words.end(),
                     {request.case_name, request.device, std::to_string(request.devices),
                      request.cold ? "cold" : "hot", request.device_time ? "device-time" : "host-time"});
        if (request.calls > 0) words.back() = fmt::format("{}{}", variants::calls_word, request.calls);
        append(words, request.variants);
    }
    return words;
}

std::optional<std::vector<std::vector<Sample>>> read_replies(std::string_view output, std::size_t requests) {
    std::vector<std::vector<Sample>> replies;
    if (output.find(variants::worker_greeting) == std::string_view::npos) {
        // The first header and module of protocol 2 answer a lone request with its readings alone.
        if (requests > 1 || replies.emplace_back(read_samples(output)).empty()) return std::nullopt;
        return replies;
    }
    for (std::size_t end = 0; (end = output.find(variants::end_of_answer)) != std::string_view::npos;) {
        replies.push_back(read_samples(output.substr(0, end)));
        output.remove_prefix(end + variants::end_of_answer.size());
    }
    return replies;
}

}  // namespace regress::measure
