// Completions for bash, zsh and fish, made from the commands' own options.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "measure/catalog.hpp"
#include "shell/words.hpp"
#include "util/errors.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::cli {
namespace {

std::vector<std::string> variant_names() {
    std::vector<std::string> names = names_of(measure::own_catalog().families);
    for (const measure::FamilyInfo& family : measure::own_catalog().families) {
        for (std::size_t variant = 0; variant < family.variants.size(); ++variant)
            names.push_back(family.full_name({variant}));
    }
    return names;
}

constexpr std::string_view list_revisions =
    "git for-each-ref '--format=%(refname:short)' refs/heads refs/tags refs/remotes 2>/dev/null";

// How one shell asks for each kind of value.
struct Offers {
    std::string before_words;
    std::string after_words;
    std::string files;
    std::string revisions;
    std::string nothing;

    [[nodiscard]] std::string of(const std::string& value, const std::vector<std::string>& choices) const {
        if (!choices.empty()) return before_words + join(choices, " ") + after_words;
        if (value == "FILE" || value == "PATH" || value == "GLOB" || value == "CMD") return files;
        return value == "REV" || value == "BRANCH" ? revisions : nothing;
    }
    [[nodiscard]] std::string of(const settings::Option& option) const {
        return of(std::string(option.value_name),
                  option == option::variant ? variant_names() : option.choices());
    }
    [[nodiscard]] std::string of(const CliCommand& command) const {
        return of(command.takes_paths ? "PATH" : command.operand, command.actions);
    }
};

// A branch's name may hold $(...), so none goes through compgen -W.
constexpr std::string_view bash_frame = R"sh(_regress_offer() {{
    local word
    for word; do
        if [[ $word == "$current"* ]]; then COMPREPLY+=("$(printf %q "$word")"); fi
    done
}}

_regress_revisions() {{
    local names
    mapfile -t names < <({revisions})
    _regress_offer HEAD "${{names[@]}}"
}}

_regress() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} at=0
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${{COMP_WORDS[COMP_CWORD - 2]}}
    fi
    if [[ ${{COMP_WORDS[0]##*/}} == git ]]; then
        while [[ ${{COMP_WORDS[at]}} != regress ]] && ((at + 1 < COMP_CWORD)); do at=$((at + 1)); done
    fi
    COMPREPLY=()
    if ((COMP_CWORD == at + 1)); then
        _regress_offer {commands} --help --version
        return
    fi
    case "${{COMP_WORDS[at + 1]}} $previous" in
{cases}    esac
}}

_git_regress() {{ _regress; }}
complete -F _regress regress git-regress
)sh";

std::string for_bash(const std::vector<CliCommand>& commands) {
    const Offers offers{"_regress_offer ", "", "compopt -o default", "_regress_revisions", ":"};
    std::vector<std::string> names;
    std::string cases;
    for (const CliCommand& command : commands) {
        names.push_back(command.name);
        std::string flags = "--help";
        for (const settings::Option& option : command.options()) {
            flags += " " + Place(option).name;
            if (option.value_name.empty()) continue;
            const std::string letter = option.traits.letter != 0
                                           ? fmt::format(" | '{} -{}'", command.name, option.traits.letter)
                                           : "";
            cases +=
                fmt::format("    '{} --{}'{}) {} ;;\n", command.name, option.name, letter, offers.of(option));
        }
        cases += fmt::format("    '{} '*) if [[ $current == -* ]]; then _regress_offer {}; else {}; fi ;;\n",
                             command.name, flags, offers.of(command));
    }
    return fmt::format(bash_frame, fmt::arg("revisions", list_revisions),
                       fmt::arg("commands", join(names, " ")), fmt::arg("cases", cases));
}

constexpr std::string_view zsh_frame = R"sh(#compdef regress git-regress

_regress_revisions() {{
    compadd "$@" -- HEAD ${{(f)"$({revisions})"}}
}}

_regress() {{
    local -a subcommands=(
{commands}    )
    if ((CURRENT == 2)); then
        _describe command subcommands
        return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
{cases}    esac
}}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _regress "$@"; else compdef _regress regress git-regress; fi
)sh";

std::string for_zsh(const std::vector<CliCommand>& commands) {
    const Offers offers{"(", ")", "_files", "_regress_revisions", " "};
    std::string names;
    std::string cases;
    for (const CliCommand& command : commands) {
        names += fmt::format("        {}\n", shell::quote(command.name + ":" + command.summary));
        cases += fmt::format("    {}) _arguments -S --help {}", command.name,
                             shell::quote("*: :" + offers.of(command)));
        for (const settings::Option& option : command.options()) {
            const std::string help = escape(help_in_one_line(option), "\\[]:");
            const std::string value =
                option.value_name.empty() ? "" : fmt::format(":{}:{}", option.value_name, offers.of(option));
            cases += " \\\n        " +
                     shell::quote(fmt::format("{}--{}{}[{}]{}", option.repeats() ? "*" : "", option.name,
                                              value.empty() ? "" : "=", help, value));
            if (option.traits.letter != 0)
                cases += " " + shell::quote(fmt::format("-{}[{}]{}", option.traits.letter, help, value));
        }
        cases += " ;;\n";
    }
    return fmt::format(zsh_frame, fmt::arg("revisions", list_revisions), fmt::arg("commands", names),
                       fmt::arg("cases", cases));
}

std::string for_fish(const std::vector<CliCommand>& commands) {
    const Offers offers{"-f -a '", "'", "-F", "-f -a 'HEAD (__regress_revisions)'", "-f"};
    std::string script = fmt::format(
        "function __regress_revisions\n    {}\nend\n\n"
        "function __regress_in\n    set -l words (commandline -opc)\n    test \"$words[2]\" = "
        "$argv[1]\nend\n\n"
        "complete -c git-regress -w regress\ncomplete -c regress -f -l help\n",
        list_revisions);
    for (const CliCommand& command : commands) {
        const auto described = [](const std::string& text) { return "-d '" + escape(text, "\\'") + "'\n"; };
        const std::string start = fmt::format("complete -c regress -n '__regress_in {}'", command.name);
        script += fmt::format("\ncomplete -c regress -n __fish_use_subcommand -f -a {} {}{} {}\n",
                              command.name, described(command.summary), start, offers.of(command));
        for (const settings::Option& option : command.options()) {
            script +=
                fmt::format("{} -l {}{}{} {}", start, option.name,
                            option.traits.letter != 0 ? fmt::format(" -s {}", option.traits.letter) : "",
                            option.value_name.empty() ? "" : " -r " + offers.of(option),
                            described(help_in_one_line(option)));
        }
    }
    return script;
}

int execute_completions(const settings::CommandLine& arguments) {
    const std::string shell = arguments.operands.empty() ? "" : arguments.operands.front();
    const std::vector<CliCommand> commands = cli_commands();
    for (const auto& [name, write] : {std::pair("bash", &for_bash), {"zsh", &for_zsh}, {"fish", &for_fish}}) {
        if (shell != name) continue;
        print_result(write(commands));
        return exit_code::fine;
    }
    throw UsageError(shell.empty() ? "name a shell, like regress completions bash"
                                   : fmt::format("completions: unknown shell '{}'; {}", shell,
                                                 suggest(shell, completions_command().actions)));
}

}  // namespace

CliCommand completions_command() {
    return {.name = "completions",
            .summary = "Print the completions for bash, zsh or fish",
            .operand = "SHELL",
            .actions = {"bash", "zsh", "fish"},
            .examples = "An installed regress brings them along.\n\n  source <(regress completions bash)",
            .execute = execute_completions};
}

}  // namespace regress::cli
