// The man page and the command reference, both made from the commands' own options.
#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "report/markdown.hpp"
#include "util/strings.hpp"

namespace regress::cli {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

Entries exit_codes() {
    return {
        {"0", "No regression"},
        {"1", "A regression"},
        {"2", "Bad usage or input"},
        {"3", "A build or benchmark failed, and nothing regressed"},
        {"4", "Inconclusive: from bisect, with --strict, or from a gate that could not rule out a slowdown"}};
}

Entries environment_variables() {
    return {{"XDG_CACHE_HOME", "Holds regress/, with builds, checkouts and journals (default: ~/.cache)"},
            {"XDG_DATA_HOME", "Holds regress/, with the histories (default: ~/.local/share)"},
            {"REGRESS_CACHE_LIMIT", "The default of --cache-limit"},
            {"REGRESS_MODULES", "A folder to look in first for the GPU modules"},
            {"REGRESS_SEED", "The default of --seed"},
            {"NO_COLOR", "Turns colour off"},
            {"REGRESS_ROOT", "Set for builds and runs: your own checkout"},
            {"REGRESS_PADDING", "Set for runs, to a random length, unless you set it"}};
}

std::string spelling_of(const settings::Option& option) {
    return fmt::format("{}--{}{}{}",
                       option.traits.letter != 0 ? fmt::format("-{}, ", option.traits.letter) : "",
                       option.name, option.value_name.empty() ? "" : " ", option.value_name);
}

std::string usage_of(const CliCommand& command) {
    const std::string operand = command.actions.empty() ? command.operand : join(command.actions, "|");
    return fmt::format("regress {} [OPTION]...{}{}{}", command.name,
                       operand.empty() ? "" : " [" + operand + "]", command.operand_repeats ? "..." : "",
                       command.takes_paths ? " [-- PATH...]" : "");
}

class Roff {
public:
    void title() {
        text +=
            fmt::format(".TH REGRESS 1 \"\" \"regress {}\" \"User Commands\"\n.nh\n.ad l\n", REGRESS_VERSION);
        heading("NAME");
        text += "regress \\- find performance regressions, and the commit behind them\n";
        heading("DESCRIPTION");
    }
    void heading(const std::string& words) { text += ".SH " + plain(words) + "\n"; }
    void paragraph(const std::string& words) { text += ".PP\n" + plain(words) + "\n"; }
    void commands(const std::vector<std::string>& lines) {
        text += ".PP\n.RS\n.EX\n";
        for (const std::string& line : lines) text += plain(line) + "\n";
        text += ".EE\n.RE\n";
    }
    void entries(const std::string& title, const Entries& all) {
        if (!title.empty()) text += ".SS " + plain(title) + "\n";
        for (const auto& [term, meaning] : all)
            text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", plain(term), plain(meaning));
    }

    std::string text;

private:
    // Left to itself, roff sets quotes and dashes that a shell does not know.
    static std::string plain(std::string words) {
        for (const auto& [letter, code] :
             {std::pair('\\', "\\e"), {'-', "\\-"}, {'\'', "\\(aq"}, {'"', "\\(dq"}, {'~', "\\(ti"}})
            words = join(split(words, letter), code);
        return words.starts_with('.') ? "\\&" + words : words;
    }
};

class Markdown {
public:
    void title() { text += "<!-- Made by: regress manual --format markdown -->\n# Command reference\n"; }
    void heading(const std::string& words) { text += "\n## " + words + "\n"; }
    void paragraph(const std::string& words) { text += "\n" + plain(words) + "\n"; }
    void commands(const std::vector<std::string>& lines) {
        text += "\n" + report::markdown::fenced(join(lines, "\n"));
    }
    void entries(const std::string& title, const Entries& all) {
        text += fmt::format("\n| {} | |\n|---|---|\n", title);
        for (const auto& [term, meaning] : all) text += fmt::format("| `{}` | {} |\n", term, plain(meaning));
    }

    std::string text;

private:
    static std::string plain(const std::string& words) { return escape(words, "\\*[]<|$~"); }
};

// In a command's examples, the indented lines are commands and the others prose.
template <typename Page>
void add_examples(const CliCommand& command, Page& page) {
    std::vector<std::string> prose;
    std::vector<std::string> lines;
    for (const std::string& line : split(command.examples, '\n')) {
        if (!line.empty()) (line.starts_with(' ') ? lines : prose).emplace_back(trim(line));
    }
    if (!prose.empty()) page.paragraph(join(prose, " "));
    if (!lines.empty()) page.commands(lines);
}

// A group of options that an earlier command has is only referred to.
template <typename Page>
void add_options(const CliCommand& command, std::vector<std::pair<std::string, OptionGroup>>& shown,
                 Page& page) {
    std::vector<std::string> references;
    for (const OptionGroup& group : command.groups) {
        const auto earlier = std::ranges::find(shown, group, [](const auto& each) { return each.second; });
        if (earlier != shown.end() && group.options.size() > 1) {
            references.push_back(fmt::format("\"{}\" of {}", group.title, earlier->first));
            continue;
        }
        shown.emplace_back(command.name, group);
        Entries entries;
        for (const settings::Option& option : group.options)
            entries.emplace_back(spelling_of(option),
                                 help_in_one_line(option) + (option.repeats() ? ". Repeatable" : ""));
        page.entries(group.title, entries);
    }
    if (!references.empty()) page.paragraph("It also takes these options: " + join(references, ", ") + ".");
}

template <typename Page>
std::string write_manual(Page page) {
    page.title();
    page.paragraph(
        "regress tells whether a change made a program slower, with a stated error rate, and finds the "
        "commit that did it. git regress is the same program. The commands of a config or a baseline, and "
        "the code of a bisected commit, run with your rights.");
    std::vector<std::pair<std::string, OptionGroup>> shown;
    for (const CliCommand& command : cli_commands()) {
        page.heading("regress " + command.name);
        page.commands({usage_of(command)});
        page.paragraph(command.summary + ".");
        add_examples(command, page);
        add_options(command, shown, page);
    }
    page.heading("Exit codes");
    page.entries("", exit_codes());
    page.heading("Environment");
    page.entries("", environment_variables());
    return page.text;
}

int execute_manual(const settings::CommandLine& arguments) {
    print_result(arguments.choice(option::manual_format) == "man" ? write_manual(Roff())
                                                                  : write_manual(Markdown()));
    return exit_code::fine;
}

}  // namespace

CliCommand manual_command() {
    return {.name = "manual",
            .summary = "Print the reference of all commands",
            .groups = {{"Output", {option::manual_format}}},
            .examples = "  regress manual | man -l -",
            .execute = execute_manual};
}

}  // namespace regress::cli
