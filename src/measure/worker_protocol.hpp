// A worker is a fresh `regress worker PROTOCOL CASE VARIANT...` that times compiled-in variants and prints
// a reading for each. It may come from another revision than its parent, hence the protocol's version.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "measure/runner.hpp"

namespace regress {

inline constexpr std::string_view worker_word = "worker";
inline constexpr std::string_view worker_protocol = "1";

std::string write_readings(const std::vector<Reading>& readings);

// Lines that are not the protocol's, such as a library's warnings, are passed over.
std::vector<Reading> read_readings(std::string_view output);

}  // namespace regress
