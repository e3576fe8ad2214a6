// What regress and its agent say to each other, through the agent's standard input and output. A message is a
// JSON object with a "kind":
//
//     to the agent      launch
//     from the agent    hello, alive, output, done
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "process/launch.hpp"

namespace regress::executors {

// `regress agent FILE`. It says in its hello whether it can see that file.
inline constexpr std::string_view agent_word = "agent";

// The same program is at both ends, unless it was replaced meanwhile.
inline constexpr int protocol_version = 4;

inline constexpr int seconds_between_signs_of_life = 3;

using Message = nlohmann::json;

// One line, with its end. It holds MessagePack in hexadecimal, since commands and their output need not be
// UTF-8.
std::string encode(const Message& message);

// Absent for a line from someone else, such as a site's prolog, or one that was damaged.
std::optional<Message> decode(std::string_view line);

Message launch_message(const process::Command& command, const process::LaunchOptions& options);
std::pair<process::Command, process::LaunchOptions> read_launch(const Message& message);

Message done_message(const process::Outcome& outcome);
process::Outcome read_done(const Message& message);

}  // namespace regress::executors
