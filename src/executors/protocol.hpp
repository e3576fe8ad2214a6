// What regress and its agent say to each other, through the agent's standard input and output. A message is a
// JSON object with a "kind":
//
//     to the agent      launch
//     from the agent    hello, alive, output, done
#pragma once

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "process/launch.hpp"

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
    static void to_json(json& to, const std::optional<Value>& from) { to = from ? json(*from) : json(); }
    static void from_json(const json& from, std::optional<Value>& to) {
        to = from.is_null() ? std::nullopt : std::optional(from.get<Value>());
    }
};

// The environment travels as its difference from ours, so that what the node sets, such as its GPUs, is kept.
template <>
struct nlohmann::adl_serializer<regress::process::Command> {
    static void to_json(json& to, const regress::process::Command& from) {
        to = {{"words", from.words},
              {"folder", from.folder},
              {"environment", json::diff(regress::inherited_environment(), from.environment)}};
    }

    static void from_json(const json& from, regress::process::Command& to) {
        to = {from.at("words"), from.at("folder"), regress::inherited_environment()};
        for (const json& change : from.at("environment")) {
            const std::string name = json::json_pointer(change.at("path")).back();
            to.environment.erase(name);
            if (change.contains("value")) to.environment[name] = change["value"];
        }
    }
};

// Only whether there is a listener travels.
template <>
struct nlohmann::adl_serializer<std::function<void(std::string_view)>> {
    static void to_json(json& to, const std::function<void(std::string_view)>& from) { to = from != nullptr; }
    static void from_json(const json& from, std::function<void(std::string_view)>& to) {
        if (from) to = [](std::string_view) {};
    }
};

// The binding does not compile unless every field is named, so a new one cannot be left behind.
#define REGRESS_SEND_FIELDS(Type, ...)                      \
    NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, __VA_ARGS__)   \
    inline void names_every_field(const Type& value) {      \
        [[maybe_unused]] const auto& [__VA_ARGS__] = value; \
    }

namespace regress::trace {
REGRESS_SEND_FIELDS(FileTrace, read, executed, written, made, reread, replaced, is_everywhere, is_complete,
                    lost_privileges, lost_a_call, handed_over, denied)
REGRESS_SEND_FIELDS(Tracing, folders, except, only_watches, guard)
}  // namespace regress::trace

namespace regress::process {

REGRESS_SEND_FIELDS(ServerSpec, command, ready, ready_timeout)
REGRESS_SEND_FIELDS(Enough, patterns, matches)
REGRESS_SEND_FIELDS(LaunchOptions, timeout, cpus, measure_memory, watch_cores, watch_addresses,
                    spare_leftovers, own_watchdog, errors_apart, on_output, result_file, input,
                    accepted_exits, enough, forbidden, counting, prepare, server, trace, substitutes)
REGRESS_SEND_FIELDS(Outcome, ending, status, problem, last_lines, wall, cpu, peak_memory, several_cores,
                    result, instructions, cycles, simulated, step, left_running, had_fixed_addresses, files,
                    server_start)

}  // namespace regress::process

namespace regress::executors {

// The same program is at both ends, unless it was replaced meanwhile.
inline constexpr int protocol_version = 7;

inline constexpr int seconds_between_signs_of_life = 3;

inline constexpr std::string_view message_opening = "@regress ";

using Message = nlohmann::json;

// What an agent says of its place.
struct Hello {
    bool sees_marker = false;
    std::string node;
    std::string gpus;
    std::string machine;  // as JSON
};

REGRESS_SEND_FIELDS(Hello, sees_marker, node, gpus, machine)

// One line, with its end. It holds MessagePack in hexadecimal, since commands and their output need not be
// UTF-8.
inline std::string encode(const Message& message) {
    std::string line(message_opening);
    boost::algorithm::hex(Message::to_msgpack(message), std::back_inserter(line));
    return line + '\n';
}

// Absent for a line from someone else, such as a site's prolog, or one that was damaged.
inline std::optional<Message> decode(std::string_view line) {
    const std::size_t start = line.rfind(message_opening);
    if (start == std::string_view::npos) return std::nullopt;
    try {
        return std::make_optional(Message::from_msgpack(
            boost::algorithm::unhex(std::string(line.substr(start + message_opening.size())))));
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

}  // namespace regress::executors
