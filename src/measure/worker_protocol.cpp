#include "measure/worker_protocol.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

using variants::calls_word;
using variants::request_separator;

constexpr std::string_view note_line = "note ";

void append_request(const WorkerRequest& request, std::vector<std::string>& words) {
    words.insert(words.end(),
                 {request.case_name, request.device, std::to_string(request.devices),
                  request.cold ? "cold" : "hot", request.device_time ? "device-time" : "host-time"});
    if (request.calls > 0) words.back() = fmt::format("{}{}", calls_word, request.calls);
    append(words, request.variants);
}

}  // namespace

std::vector<std::string> write_requests(const std::vector<WorkerRequest>& requests) {
    std::vector<std::string> words{requests.size() == 1 ? "1" : "2"};
    for (const WorkerRequest& request : requests) {
        if (words.size() > 1) words.emplace_back(request_separator);
        append_request(request, words);
    }
    return words;
}

std::vector<Sample> read_samples(std::string_view output) {
    std::vector<Sample> samples;
    for (const std::string& line : split(output, '\n')) {
        if (line == "reading") samples.emplace_back();
        if (samples.empty()) continue;
        if (line == "threads") samples.back().several_cores = true;
        if (line.starts_with(note_line)) samples.back().notes.push_back(line.substr(note_line.size()));
        const std::vector<std::string> words = split(line, ' ');
        const auto number = parse_number(words.back());
        if (words.size() != 3 || (words[0] != "value" && words[0] != "counter")) continue;
        if (number && *number >= 0) {
            (words[0] == "value" ? samples.back().values : samples.back().counters)[words[1]] = *number;
        } else {
            samples.back().gaps[words[1]] = words[2];
        }
    }
    return samples;
}

std::optional<std::vector<std::vector<Sample>>> read_answers(std::string_view output) {
    if (output.find(worker_greeting) == std::string_view::npos) return std::nullopt;
    std::vector<std::vector<Sample>> answers;
    for (std::size_t end = 0; (end = output.find(end_of_answer)) != std::string_view::npos;) {
        answers.push_back(read_samples(output.substr(0, end)));
        output.remove_prefix(end + end_of_answer.size());
    }
    return answers;
}

}  // namespace regress::measure
