#include "executors/protocol.hpp"

#include <boost/algorithm/hex.hpp>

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
              {"environment", json::diff(regress::process::inherited_environment(), from.environment)}};
    }

    static void from_json(const json& from, regress::process::Command& to) {
        to = {from.at("words"), from.at("folder"), regress::process::inherited_environment()};
        for (const json& change : from.at("environment")) {
            const std::string name = json::json_pointer(change.at("path")).back();
            to.environment.erase(name);
            if (change.contains("value")) to.environment[name] = change["value"];
        }
    }
};

namespace regress::process {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileTrace, read, executed, is_complete)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WatchedFolders, folders, except)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ServerSpec, id, command, ready, ready_timeout, is_temporary)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchOptions, timeout, cpus, measure_memory, watch_cores, watch_addresses,
                                   spare_leftovers, own_watchdog, errors_apart, result_file, input,
                                   accepted_exits, counting, prepare, server, trace, substitutes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, ending, status, problem, last_lines, wall, cpu, peak_memory,
                                   several_cores, result, instructions, cycles, simulated, step, left_running,
                                   had_fixed_addresses, files)

}  // namespace regress::process

namespace regress::executors {
namespace {

constexpr std::string_view opening = "@regress ";

}  // namespace

std::string encode(const Message& message) {
    std::string line(opening);
    boost::algorithm::hex(Message::to_msgpack(message), std::back_inserter(line));
    return line + '\n';
}

std::optional<Message> decode(std::string_view line) {
    const std::size_t start = line.rfind(opening);
    if (start == std::string_view::npos) return std::nullopt;
    try {
        return std::make_optional(
            Message::from_msgpack(boost::algorithm::unhex(std::string(line.substr(start + opening.size())))));
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

Message launch_message(const process::Command& command, const process::LaunchOptions& options) {
    return {{"kind", "launch"},
            {"command", command},
            {"options", options},
            {"wants_output", options.on_output != nullptr}};
}

std::pair<process::Command, process::LaunchOptions> read_launch(const Message& message) {
    process::LaunchOptions options = message.at("options");
    if (message.at("wants_output")) options.on_output = [](std::string_view) {};
    return {message.at("command").get<process::Command>(), options};
}

Message done_message(const process::Outcome& outcome) {
    return {{"kind", "done"}, {"outcome", outcome}, {"cpu", process::current_cpu()}};
}

process::Outcome read_done(const Message& message) {
    return message.at("outcome");
}

}  // namespace regress::executors
