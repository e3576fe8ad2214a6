// The only file that includes CLI11, whose header is slow to compile.
#include "cli/parser.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <set>
#include <span>

#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::cli {
namespace {

// Shows an option's value by name alone, without CLI11's marks for how often it may be given.
class HelpFormatter : public CLI::Formatter {
public:
    [[nodiscard]] std::string make_option_opts(const CLI::Option* option) const override {
        return option->get_option_text().empty() ? "" : " " + option->get_option_text();
    }
};

// The dozen that -h shows, of those that a command has.
std::set<std::string_view> everyday_options(const CliCommand& command) {
    using namespace option;
    constexpr std::size_t dozen = 12;
    const std::vector<settings::Option> all_of_them = command.options();
    std::set<std::string_view> chosen;
    for (const settings::Option& each :
         all_of_them.size() <= dozen
             ? all_of_them
             : std::vector<settings::Option>{run, good, bad, against, rev, option::build, extract, metric,
                                             threshold, max_time, hunks, option::explain, option::report,
                                             format, option::baseline, filter, runs, config}) {
        if (chosen.size() < dozen && contains(all_of_them, each.name, &settings::Option::name))
            chosen.insert(each.name);
    }
    return chosen;
}

enum class Detail : std::uint8_t { no_options, brief_help, full_help };

// Declaring every command's options would take longer than the rest of a start.
void declare(CLI::App& app, const CliCommand& command, Detail detail) {
    CLI::App* declared =
        app.add_subcommand(command.name, command.summary)->group("Commands")->footer(command.examples);
    if (detail == Detail::no_options) return;
    const std::set<std::string_view> everyday =
        detail == Detail::brief_help ? everyday_options(command) : std::set<std::string_view>();
    if (!everyday.empty() && everyday.size() < command.options().size())
        declared->footer(
            fmt::format("{}\n\nregress {} --help lists all its options.", command.examples, command.name));
    for (const OptionGroup& group : command.groups) {
        for (const settings::Option& option : group.options) {
            const std::string names =
                (option.traits.letter != 0 ? fmt::format("-{},", option.traits.letter) : "") +
                Place(option).name;
            const char* title_in_brief = everyday.contains(option.name) ? "Options" : "";  // none hides it
            const bool is_flag = option.type == settings::ValueType::flag;
            CLI::Option* added =
                is_flag ? declared->add_flag(names)
                        : declared->add_option(names)->option_text(std::string(option.value_name));
            // One word a use, or CLI11 would take [a,b] for a list.
            added->description(std::string(option.help))
                ->group(everyday.empty() ? group.title : title_in_brief)
                ->allow_extra_args(false)
                ->take_all();
            if (is_flag) added->disable_flag_override();
        }
    }
}

[[noreturn]] void reject_word(const std::string& word, const CliCommand& command) {
    if (!word.starts_with('-')) {
        throw UsageError("unexpected '{}'; put a command in quotes after --run, or see regress {} --help",
                         word, command.name);
    }
    std::vector<std::string> known;
    for (const settings::Option& option : command.options()) known.push_back(Place(option).name);
    const std::string typed = split(word, '=').front();
    throw UsageError("unknown option '{}' for {}; {}", typed, command.name,
                     nearest_names(typed, known).empty() ? fmt::format("see regress {} --help", command.name)
                                                         : suggest(typed, known));
}

void add_operand(const std::string& word, const CliCommand& command, settings::CommandLine& arguments) {
    if (command.operand.empty() || (!arguments.operands.empty() && !command.operand_repeats))
        reject_word(word, command);
    arguments.operands.push_back(word);
}

void collect(const CLI::App& parsed, const CliCommand& command, settings::CommandLine& arguments) {
    for (const settings::Option& option : command.options()) {
        const std::vector<std::string>& values = parsed.get_option(Place(option).name)->results();
        if (values.size() > 1 && !option.repeats() && option.type != settings::ValueType::flag)
            throw OptionError(option, "given as both '{}' and '{}'; give it once", values[0], values[1]);
        if (std::ranges::any_of(values, [](const std::string& value) { return trim(value).empty(); }))
            throw OptionError(option, "the value is empty; give a {}", option.value_name);
        arguments.known.emplace(option.name);
        if (!values.empty()) arguments[option] = values;
    }
    if (command.takes_paths) arguments.known.emplace(option::paths.name);
}

}  // namespace

Request parse_command_line(const std::vector<std::string>& words, const std::vector<CliCommand>& commands) {
    CLI::App app("Finds performance regressions, and the commit behind them.", "regress");
    app.formatter(std::make_shared<HelpFormatter>());
    app.get_formatter()->column_width(24);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.allow_extras()->require_subcommand(0, 1);
    app.set_version_flag("--version", "regress " REGRESS_VERSION);
    const std::string name = words.empty() ? "" : words.front();
    const Detail detail = contains(words, "-h") ? Detail::brief_help : Detail::full_help;
    for (const CliCommand& command : commands)
        declare(app, command, command.name == name ? detail : Detail::no_options);
    app.footer(
        "Exit codes: 0 no regression, 1 a regression, 2 bad usage or input,\n3 a build or benchmark failed, "
        "4 inconclusive.");

    const std::vector<std::string> names = names_of(commands);
    const auto command = std::ranges::find(commands, name, &CliCommand::name);
    const auto end = std::ranges::find(words, "--");
    try {
        app.parse(std::vector(std::reverse_iterator(end), words.rend()));
    } catch (const CLI::CallForHelp&) {
        return {.answer = app.help()};
    } catch (const CLI::CallForVersion& version) {
        return {.answer = fmt::format("{}\n", version.what())};
    } catch (const CLI::ParseError& error) {
        throw UsageError("{}; see regress {} --help", error.what(), name);
    }
    if (words.empty()) throw UsageError("give a command: {}; regress --help says more", join(names, ", "));
    if (command == commands.end()) throw UsageError("unknown command '{}'; {}", name, suggest(name, names));

    Request request{.command = &*command, .arguments = {.words = words, .command = name}};
    for (const std::string& word : app.remaining(true)) {
        if (word.starts_with('-') && word != "-") reject_word(word, *command);
        add_operand(word, *command, request.arguments);
    }
    for (const std::string& word : std::span(end == words.end() ? end : end + 1, words.end())) {
        if (command->takes_paths) {
            request.arguments[option::paths].push_back(word);
        } else {
            add_operand(word, *command, request.arguments);
        }
    }
    collect(*app.get_subcommand(name), *command, request.arguments);
    return request;
}

}  // namespace regress::cli
