// A worker is a fresh `regress worker PROTOCOL ...` that times compiled-in variants and prints a reading for
// each. It may come from another revision than its parent, hence the protocol's version.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "measure/runner.hpp"

namespace regress {

inline constexpr std::string_view worker_word = "worker";

// The value in the reading of a worker that only made calls.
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

// The words that follow `worker_word`.
std::vector<std::string> write_request(const WorkerRequest& request);

// Throws UsageError for words of another protocol.
WorkerRequest read_request(const std::vector<std::string>& words);

std::string write_readings(const std::vector<Reading>& readings);

// Lines that are not the protocol's, such as a library's warnings, are passed over.
std::vector<Reading> read_readings(std::string_view output);

}  // namespace regress
