#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/runner.hpp"
#include "regress/variants/protocol.hpp"

namespace regress::measure {

// Our end of the protocol that docs/protocol.md describes. A worker may be a user's program, or a regress of
// another revision.

using variants::worker_word;
using WorkerRequest = variants::Request;

// `regress probe BACK_END` prints lines that start so: the versions, then each device or why there is none.
inline constexpr std::string_view probe_word = "probe";
inline constexpr std::string_view versions_line = "versions ";
inline constexpr std::string_view model_line = "model ";
inline constexpr std::string_view reason_line = "reason ";
inline constexpr std::string_view unusable_line = "unusable ";  // a reason, where a driver is installed

// The words that follow `worker_word`. There is at least one request.
std::vector<std::string> write_requests(const std::vector<WorkerRequest>& requests);

// The samples for each of that many requests, as far as they were answered to their end. Absent without the
// greeting. Lines that are not the protocol's, such as a library's warnings, are passed over. A value that is
// no number of zero or more becomes a gap.
std::optional<std::vector<std::vector<Sample>>> read_replies(std::string_view output, std::size_t requests);

}  // namespace regress::measure
