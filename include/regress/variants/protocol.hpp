#pragma once

#include <algorithm>
#include <limits>
#include <locale>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "catalog.hpp"

// The worker's end of the protocol that docs/protocol.md describes.
namespace regress::variants {

inline constexpr int protocol_version = 2;

inline constexpr std::string_view worker_word = "worker";
inline constexpr std::string_view catalog_word = "catalog";
inline constexpr std::string_view request_separator = "--";
inline constexpr std::string_view calls_word = "calls=";
// A worker prints the first before all answers, and the second after each.
inline constexpr std::string_view worker_greeting = "protocol 2\n";
inline constexpr std::string_view end_of_answer = "end of answer\n";
// The value in the reading of a worker that only made calls.
inline constexpr const char* calls_made = "calls";

// These are set while a worker is profiled, and where the user has given it a time limit.
inline constexpr const char* profiling_variable = "REGRESS_PROFILING";
inline constexpr const char* timeout_variable = "REGRESS_HAS_TIMEOUT";

struct Request {
    std::string case_name;
    std::string device;
    std::size_t devices = 1;  // at once, from that one on
    bool cold = false;
    bool device_time = false;
    std::vector<std::string> variants = {};
    std::size_t calls = 0;  // if any, it times nothing: it makes that many, and gives their number
};

// What was found of one variant.
struct Reading {
    std::map<std::string, double> values;
    std::map<std::string, double> counters;
    std::vector<std::string> notes;
    bool uses_several_cores = false;
    std::string answer = {};  // a fingerprint of its result, if one can be made
};

// The words are not those of a request that this program can serve.
class BadRequest : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

// As text that no locale changes.
template <typename Value>
std::string text_of(const Value& value, int digits = std::numeric_limits<double>::digits10) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(digits);
    text << std::boolalpha << value;
    return text.str();
}

namespace detail {

inline std::string in_one_field(std::string text) {
    for (char& letter : text) letter = letter == '\t' || letter == '\n' || letter == '\r' ? ' ' : letter;
    return text;
}

template <typename... Fields>
std::string line_of(const char* kind, const Fields&... fields) {
    return (std::string(kind) + ... + ("\t" + in_one_field(text_of(fields)))) + "\n";
}

[[noreturn]] inline void refuse_words() {
    throw BadRequest(
        "worker is started by regress itself, with protocol 2; use regress run --variant NAME, or upgrade "
        "regress");
}

inline std::size_t count_in(const std::string& word) {
    constexpr std::size_t most_digits = 18;
    if (word.empty() || word.size() > most_digits ||
        word.find_first_not_of("0123456789") != std::string::npos)
        refuse_words();
    return std::stoull(word);
}

inline Request read_request(const std::vector<std::string>& words) {
    constexpr std::size_t first_variant = 5;
    if (words.size() <= first_variant || count_in(words[2]) == 0) refuse_words();
    // NOLINTNEXTLINE(modernize-use-starts-ends-with): this is C++17
    const bool only_calls = words[4].substr(0, calls_word.size()) == calls_word;
    return {words[0],
            words[1],
            count_in(words[2]),
            words[3] == "cold",
            words[4] == "device-time",
            {words.begin() + first_variant, words.end()},
            only_calls ? count_in(words[4].substr(calls_word.size())) : 0};
}

}  // namespace detail

// From the words that follow `worker_word`. Throws BadRequest.
inline std::vector<Request> read_requests(const std::vector<std::string>& words) {
    if (words.empty() || words.front() != text_of(protocol_version)) detail::refuse_words();
    std::vector<Request> requests;
    for (auto end = words.begin(); end != words.end();) {
        const auto begin = end + 1;
        end = std::find(begin, words.end(), request_separator);
        requests.push_back(detail::read_request({begin, end}));
    }
    return requests;
}

inline std::string write_back_end(const BackEndInfo& back_end) {
    std::string text = detail::line_of("back-end", back_end.name);
    for (const std::string& model : back_end.models) text += detail::line_of("device", back_end.name, model);
    if (!back_end.reason.empty()) text += detail::line_of("no-device", back_end.name, back_end.reason);
    if (back_end.has_unfit_driver) text += detail::line_of("unfit-driver", back_end.name);
    if (!back_end.module.empty()) text += "module\t" + back_end.name + "\t" + back_end.module + "\n";
    return text;
}

inline std::string write_family(const FamilyInfo& family) {
    using detail::line_of;
    std::string text = line_of("family", family.name, family.summary, static_cast<int>(family.reach));
    for (const VariantInfo& each : family.variants) text += line_of("variant", each.name, each.summary);
    for (const CaseInfo& each : family.cases)
        text += line_of("case", each.name, each.is_short, each.images, each.has_background, each.uses_device,
                        each.item_unit);
    for (const CounterInfo& each : family.counters)
        text += line_of("counter", each.name, each.unit, each.is_higher_better ? "higher" : "lower");
    for (const SwitchInfo& each : family.switches) {
        text += "switch\t" + detail::in_one_field(each.name);
        for (const std::string& value : each.values) text += "\t" + detail::in_one_field(value);
        text += "\n";
    }
    return text;
}

inline std::string write_reading(const Reading& reading) {
    constexpr int all_digits = std::numeric_limits<double>::max_digits10;
    std::string text = "reading\n";
    for (const auto& [name, value] : reading.values)
        text += "value " + name + " " + text_of(value, all_digits) + "\n";
    for (const auto& [name, value] : reading.counters)
        text += "counter " + name + " " + text_of(value, all_digits) + "\n";
    for (const std::string& note : reading.notes) text += "note " + detail::in_one_field(note) + "\n";
    if (!reading.answer.empty()) text += "answer " + reading.answer + "\n";
    return reading.uses_several_cores ? text + "threads\n" : text;
}

}  // namespace regress::variants
