#include "executors/protocol.hpp"

#include <boost/algorithm/hex.hpp>

namespace regress::process {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchOptions, cpus, measure_memory, watch_cores, spare_leftovers,
                                   own_watchdog, errors_apart, result_file, counting)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, problem, last_lines, found, timed_out, signalled, wall, cpu,
                                   peak_memory, several_cores, instructions, cycles, simulated)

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
        return Message::from_msgpack(
            boost::algorithm::unhex(std::string(line.substr(start + opening.size()))));
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

Message launch_message(const process::Command& command, const process::LaunchOptions& options) {
    return {{"kind", "launch"},
            {"words", command.words},
            {"folder", command.folder},
            {"environment", Message::diff(process::inherited_environment(), command.environment)},
            {"options", options},
            {"timeout", options.timeout.value_or(0)},
            {"wants_output", options.on_output != nullptr}};
}

std::pair<process::Command, process::LaunchOptions> read_launch(const Message& message) {
    process::Command command{message.at("words"), message.at("folder"), process::inherited_environment()};
    for (const Message& change : message.at("environment")) {
        const std::string name = Message::json_pointer(change.at("path")).back();
        command.environment.erase(name);
        if (change.contains("value")) command.environment[name] = change["value"];
    }
    process::LaunchOptions options = message.at("options");
    if (message.at("timeout") > 0) options.timeout = message["timeout"];
    if (message.at("wants_output")) options.on_output = [](std::string_view) {};
    return {command, options};
}

Message done_message(const process::Outcome& outcome) {
    Message message{{"kind", "done"}, {"outcome", outcome}, {"cpu", process::current_cpu()}};
    if (outcome.result) message["result"] = *outcome.result;
    return message;
}

process::Outcome read_done(const Message& message) {
    process::Outcome outcome = message.at("outcome");
    if (message.contains("result")) outcome.result = message["result"];
    return outcome;
}

}  // namespace regress::executors
