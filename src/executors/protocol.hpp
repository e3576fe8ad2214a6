// What regress and its agent say to each other, through the agent's standard input and output. A message is
// one line of words, and its first word is its kind:
//
//     to the agent      launch …, watch …, unwatch
//     from the agent    hello …, alive, output BYTES, done …, seen …
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "process/launch.hpp"

namespace regress {

// `regress agent FILE`. It says in its hello whether it can see that file.
inline constexpr std::string_view agent_word = "agent";

// The same program is at both ends, unless it was replaced meanwhile.
inline constexpr const char* protocol_version = "2";

inline constexpr int seconds_between_signs_of_life = 3;

using Message = std::vector<std::string>;

// With its end of line. Any bytes may be in the words.
std::string encode(const Message& message);

// Absent for a line from someone else, such as a site's prolog, or one that was damaged.
std::optional<Message> decode(std::string_view line);

// The environment travels as its difference from ours, so that what the node sets, such as its GPUs, is kept.
Message launch_message(const Command& command, const LaunchOptions& options);
std::pair<Command, LaunchOptions> read_launch(const Message& message);

// `cpu` is where the agent is now.
Message done_message(const Outcome& outcome, int cpu);
std::pair<Outcome, int> read_done(const Message& message);

}  // namespace regress
