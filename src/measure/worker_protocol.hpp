// A worker is a fresh `regress worker PROTOCOL ...` that times compiled-in variants and prints a sample for
// each. It may come from another revision than its parent, hence the protocol's version.
//
// Protocol 1 carries one request. Protocol 2 carries several, for a device that is slow to start: the worker
// prints a greeting, then the samples of each request and a line that ends them. A lone request always goes
// as protocol 1, which every revision understands.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/runner.hpp"

namespace regress::measure {

inline constexpr std::string_view worker_word = "worker";
inline constexpr std::string_view catalog_word = "catalog";

// `regress probe BACK_END` prints lines that start so: the versions, then each device or why there is none.
inline constexpr std::string_view probe_word = "probe";
inline constexpr std::string_view versions_line = "versions ";
inline constexpr std::string_view model_line = "model ";
inline constexpr std::string_view reason_line = "reason ";

// The value in the sample of a worker that only made calls.
inline constexpr const char* calls_made = "calls";

struct WorkerRequest {
    std::string case_name;
    std::string device;
    std::size_t devices = 1;  // at once, from that one on
    bool cold = false;
    bool device_time = false;
    std::vector<std::string> variants;
    std::size_t calls = 0;  // if any, it times nothing: it makes that many, and gives their number
};

// The words that follow `worker_word`. There is at least one request.
std::vector<std::string> write_requests(const std::vector<WorkerRequest>& requests);

// Throws UsageError for words of an unknown protocol.
std::vector<WorkerRequest> read_requests(const std::vector<std::string>& words);

// The lines that a worker prints when it has several requests: one before all, and one after each answer.
inline constexpr std::string_view worker_greeting = "protocol 2\n";
inline constexpr std::string_view end_of_answer = "end of answer\n";

std::string write_samples(const std::vector<Sample>& samples);

// Lines that are not the protocol's, such as a library's warnings, are passed over.
std::vector<Sample> read_samples(std::string_view output);

// The samples for each request that was answered to its end. Absent without the greeting.
std::optional<std::vector<std::vector<Sample>>> read_answers(std::string_view output);

}  // namespace regress::measure
