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

constexpr std::string_view request_separator = "--";
constexpr std::string_view note_line = "note ";
constexpr std::string_view calls_word = "calls=";

[[noreturn]] void refuse_words() {
    throw UsageError(
        "worker is started by regress itself, with protocol 1 or 2; use regress run --variant NAME");
}

void append_request(const WorkerRequest& request, std::vector<std::string>& words) {
    words.insert(words.end(),
                 {request.case_name, request.device, std::to_string(request.devices),
                  request.cold ? "cold" : "hot", request.device_time ? "device-time" : "host-time"});
    if (request.calls > 0) words.back() = fmt::format("{}{}", calls_word, request.calls);
    append(words, request.variants);
}

WorkerRequest read_request(std::span<const std::string> words) {
    constexpr std::size_t first_variant = 5;
    if (words.size() <= first_variant) refuse_words();
    const std::size_t calls =
        words[4].starts_with(calls_word) ? parse_count(words[4].substr(calls_word.size()), "worker", 1) : 0;
    return {words[0],
            words[1],
            parse_count(words[2], "worker", 1),
            words[3] == "cold",
            words[4] == "device-time",
            {words.begin() + first_variant, words.end()},
            calls};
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

std::vector<WorkerRequest> read_requests(const std::vector<std::string>& words) {
    if (words.empty() || (words.front() != "1" && words.front() != "2")) refuse_words();
    std::vector<WorkerRequest> requests;
    for (auto end = words.begin(); end != words.end();) {
        const auto begin = end + 1;
        end = std::find(begin, words.end(), request_separator);
        requests.push_back(read_request({begin, end}));
    }
    return requests;
}

std::string write_samples(const std::vector<Sample>& samples) {
    std::string text;
    for (const Sample& sample : samples) {
        text += "reading\n";
        for (const auto& [name, value] : sample.values) text += fmt::format("value {} {}\n", name, value);
        for (const auto& [name, value] : sample.counters) text += fmt::format("counter {} {}\n", name, value);
        for (const std::string& note : sample.notes) text += fmt::format("{}{}\n", note_line, note);
        if (sample.several_cores) text += "threads\n";
    }
    return text;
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
        if (words.size() != 3 || !number) continue;
        if (words[0] == "value") samples.back().values[words[1]] = *number;
        if (words[0] == "counter") samples.back().counters[words[1]] = *number;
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
