#include "executors/protocol.hpp"

#include <fmt/format.h>

#include <charconv>

#include "results/units.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

constexpr std::string_view opening = "@regress ";
constexpr std::string_view closing = " @";

// Takes a message's words in the order in which they were put.
class Words {
public:
    explicit Words(const Message& message) : message_(&message) {}

    const std::string& text() { return message_->at(next_++); }
    bool flag() { return text() == "true"; }
    double number() { return parse_number(text()).value_or(0); }

    std::vector<std::string> list() {
        std::vector<std::string> items;
        for (auto count = static_cast<std::size_t>(number()); count > 0; --count) items.push_back(text());
        return items;
    }

private:
    const Message* message_;
    std::size_t next_ = 1;
};

template <typename... Values>
void put(Message& message, const Values&... values) {
    (message.push_back(fmt::format("{}", values)), ...);
}

template <typename List>
void put_list(Message& message, const List& items) {
    put(message, items.size());
    for (const auto& item : items) put(message, item);
}

}  // namespace

std::string encode(const Message& message) {
    std::string line(opening);
    for (const std::string& word : message) {
        for (const char letter : word) {
            const auto byte = static_cast<unsigned char>(letter);
            if (byte > ' ' && byte != '%' && byte != '@') {
                line += letter;
            } else {
                line += fmt::format("%{:02x}", byte);
            }
        }
        line += ' ';
    }
    return line + "@\n";
}

std::optional<Message> decode(std::string_view line) {
    const std::size_t start = line.rfind(opening);
    if (start == std::string_view::npos || !line.substr(start + opening.size()).ends_with(closing))
        return std::nullopt;
    line = line.substr(start + opening.size());
    line.remove_suffix(closing.size());
    Message message(1);
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] == ' ') {
            message.emplace_back();
        } else if (line[at] != '%') {
            message.back() += line[at];
        } else {
            const std::string_view digits = line.substr(at + 1, 2);
            unsigned byte = 0;
            if (digits.size() < 2 ||
                std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end())
                return std::nullopt;
            message.back() += static_cast<char>(byte);
            at += 2;
        }
    }
    return message;
}

Message launch_message(const Command& command, const LaunchOptions& options) {
    Environment ours = inherited_environment();
    std::vector<std::string> changes;
    for (const auto& [name, value] : command.environment) {
        const auto inherited = ours.extract(name);
        if (!inherited || inherited.mapped() != value) changes.push_back(fmt::format("{}={}", name, value));
    }
    for (const auto& [name, value] : ours) changes.push_back(name);

    Message message{"launch", command.folder, options.result_file};
    put_list(message, command.words);
    put_list(message, changes);
    put_list(message, options.cpus);
    put(message, options.timeout.value_or(0), options.measure_memory, options.watch_cores,
        options.spare_leftovers, options.own_watchdog, options.errors_apart, options.on_output != nullptr,
        static_cast<int>(options.counting));
    return message;
}

std::pair<Command, LaunchOptions> read_launch(const Message& message) {
    Words words(message);
    Command command{.folder = words.text(), .environment = inherited_environment()};
    LaunchOptions options{.result_file = words.text()};
    command.words = words.list();
    for (const std::string& change : words.list()) {
        const std::size_t equals = change.find('=');
        command.environment.erase(change.substr(0, equals));
        if (equals != std::string::npos)
            command.environment.emplace(change.substr(0, equals), change.substr(equals + 1));
    }
    for (const std::string& cpu : words.list()) options.cpus.insert(std::stoi(cpu));
    if (const double timeout = words.number(); timeout > 0) options.timeout = timeout;
    for (bool* flag : {&options.measure_memory, &options.watch_cores, &options.spare_leftovers,
                       &options.own_watchdog, &options.errors_apart})
        *flag = words.flag();
    if (words.flag()) options.on_output = [](std::string_view) {};
    options.counting = static_cast<Counting>(words.number());
    return {command, options};
}

Message done_message(const Outcome& outcome, int cpu) {
    Message message{"done"};
    put(message, outcome.problem, outcome.last_lines, outcome.result.has_value(), outcome.result.value_or(""),
        outcome.found, outcome.timed_out, outcome.signalled, outcome.several_cores, outcome.simulated,
        outcome.wall, outcome.cpu, outcome.peak_memory, outcome.instructions, outcome.cycles, cpu);
    return message;
}

std::pair<Outcome, int> read_done(const Message& message) {
    Words words(message);
    Outcome outcome{words.text(), words.text()};
    const bool has_result = words.flag();
    if (const std::string& result = words.text(); has_result) outcome.result = result;
    for (bool* flag :
         {&outcome.found, &outcome.timed_out, &outcome.signalled, &outcome.several_cores, &outcome.simulated})
        *flag = words.flag();
    for (double* number :
         {&outcome.wall, &outcome.cpu, &outcome.peak_memory, &outcome.instructions, &outcome.cycles})
        *number = words.number();
    return {outcome, static_cast<int>(words.number())};
}

}  // namespace regress
