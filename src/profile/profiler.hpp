// A profiler that traces its own child. That needs no privilege, works where perf_event_open is denied, and
// also sees threads that wait.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "process/command.hpp"

namespace regress::profile {

inline constexpr std::string_view profiler_word = "sample-stacks";

enum class Subject : std::uint8_t { time, time_of_a_server, memory, memory_of_a_server };

// The command under the profiler, which saves a `Recording` in the folder, as START.samples. `interval` is in
// seconds.
process::Command under_profiler(process::Command command, const fs::path& folder, Subject subject,
                                double interval);

// Takes the words after `profiler_word`, and gives the command's exit status.
int run_as_profiler(const std::vector<std::string>& words);

}  // namespace regress::profile
