// A Makefile, read as text: asking make itself would run its $(shell …) in the user's working tree.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "settings/starter_kinds.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

std::vector<std::string> words_in(std::string_view text) {
    static const Regex word(R"((\S+))");
    return all_captured(word, text);
}

struct MakeRule {
    std::vector<std::string> needs;
    std::vector<std::string> recipe;
};

class Makefile {
public:
    explicit Makefile(std::string text) {
        static const Regex assignment(R"(\A *(?:override +|export +)?(\w+)\s*(\+=|\?=|:*=)\s*([^#]*))");
        static const Regex rule(R"(\A([^\s#:=][^#:=]*)::?([^#=;]*)(?:;(.*)|#.*)?\z)");
        boost::replace_all(text, "\\\n", " ");
        std::vector<std::string> targets;
        for (const std::string& line : split(text, '\n')) {
            if (line.starts_with('\t')) {
                for (const std::string& target : targets) rules_[target].recipe.emplace_back(trim(line));
            } else if (const Regex::Groups set = assignment.find(line); !set.empty()) {
                std::string& value = variables_[std::string(set[1])];
                // The first, since later ones are mostly for other systems.
                if (value.empty() || set[2] == "+=")
                    value += (value.empty() ? "" : " ") + std::string(trim(set[3]));
            } else if (const Regex::Groups head = rule.find(line); !head.empty()) {
                targets = words_in(expanded(std::string(head[1])));
                for (const std::string& target : targets) {
                    append(rules_[target].needs, words_in(expanded(std::string(head[2]))));
                    if (!head[3].empty()) rules_[target].recipe.emplace_back(trim(head[3]));
                }
            }
        }
    }

    [[nodiscard]] const std::map<std::string, MakeRule>& rules() const { return rules_; }

    [[nodiscard]] MakeRule rule_for(const std::string& target) const {
        return rules_.contains(target) ? rules_.at(target) : MakeRule();
    }

    // Its recipe, as far as the variables are known, without the signs that quieten a line.
    [[nodiscard]] std::vector<std::string> recipe_of(const std::string& target) const {
        const MakeRule rule = rule_for(target);
        return transformed(rule.recipe, [&](std::string line) {
            line = expanded(std::move(line));
            boost::replace_all(line, "$@", target);
            boost::replace_all(line, "$<", rule.needs.empty() ? "" : rule.needs.front());
            boost::replace_all(line, "$^", join(rule.needs, " "));
            return line.erase(0, line.find_first_not_of("@-+ "));
        });
    }

private:
    [[nodiscard]] std::string expanded(std::string text) const {
        static const Regex use(R"(\$[({](\w+)[)}])");
        constexpr int most_depth = 8;
        constexpr std::size_t most_bytes = 100'000;
        for (int depth = 0; depth < most_depth; ++depth) {
            for (const std::string& name : all_captured(use, text)) {
                if (!variables_.contains(name) || text.size() > most_bytes) continue;
                boost::replace_all(text, "$(" + name + ")", variables_.at(name));
                boost::replace_all(text, "${" + name + "}", variables_.at(name));
            }
        }
        return text;
    }

    std::map<std::string, std::string> variables_;
    std::map<std::string, MakeRule> rules_;
};

// Whether the line runs a program or a script of the project, and needs nothing more from make.
bool runs_own_program(const std::string& line, const MakeRule& rule) {
    static const Regex start(R"(\A(?:cd \S+ *&& *)?(?:\w+=\S* +)*(?:time +)?(\S+))");
    static const Regex own(R"(\A(?:[\w.][\w.+-]*/\S+|python[\d.]*|sh|bash|node|perl|ruby|lua)\z)");
    const std::string program = first_captured(start, line);
    return line.find('$') == std::string::npos && (own.is_in(program) || contains(rule.needs, program));
}

// With a recipe that writes it, or by make's own rule from its objects or its source.
bool is_a_program(const std::string& target, const Makefile& makefile) {
    static const Regex not_a_program(R"([%$]|\.(?:o|a|so|d|c|cc|cpp|h|txt|json|csv|log|dat|html|md)\z)");
    static const Regex source(R"(\.(?:o|c|cc|cpp)\z)");
    if (not_a_program.is_in(target)) return false;
    const std::vector<std::string> recipe = makefile.recipe_of(target);
    if (recipe.empty())
        return source.is_in(join(makefile.rule_for(target).needs, "\n")) ||
               !makefile.rule_for(target + ".o").needs.empty();
    return Regex(R"((?:^|\s)-o\s*(?:\./)?)" + escape_in_pattern(target) + R"((?:\s|$))")
        .is_in(join(recipe, "\n"));
}

// Its rule, and the rules of what it needs.
std::string declaration_of(const std::string& target, const Makefile& makefile) {
    std::vector<std::string> targets = makefile.rule_for(target).needs;
    targets.push_back(target);
    std::string text;
    for (const std::string& each : targets)
        text += join(makefile.rule_for(each).needs, " ") + "\n" + join(makefile.recipe_of(each), "\n") + "\n";
    return text;
}

// What to make before these lines of its recipe can run. Making the target itself would run them too.
std::vector<std::string> to_make_for(const std::string& target, const std::vector<std::string>& runs,
                                     const Makefile& makefile) {
    static const Regex chatter(R"(\A(?:echo|printf|#|\z))");
    std::vector<std::string> needs = makefile.rule_for(target).needs;
    std::erase(needs, "|");
    const bool only_runs = std::ranges::all_of(makefile.recipe_of(target), [&](const std::string& line) {
        return contains(runs, line) || chatter.is_in(line);
    });
    return only_runs && join(needs, " ").find('$') == std::string::npos ? needs : std::vector{target};
}

}  // namespace

Findings look_at_make(const ProjectFiles& files) {
    static const Regex housework(R"((?i)clean|install|build|format|plot|report|compare|update)");
    const char* name = files.has("GNUmakefile") ? "GNUmakefile" : "makefile";
    const Makefile makefile(files.text_of(files.has(name) ? name : "Makefile"));
    const std::string make = R"x(make -j"$(nproc)")x";
    Findings findings{.build = make, .gpu_build = make, .gpu_code = "."};
    std::set<std::string> to_make;
    std::vector<Suggestion> programs;
    for (const auto& entry : makefile.rules()) {
        const std::string& target = entry.first;
        if (!is_named_like_a_benchmark(fs::path(target).filename().native())) continue;
        const bool is_program = is_a_program(target, makefile);
        // A recipe that makes a file, such as the benchmark's input, runs no benchmark.
        if (!is_program && (housework.is_in(target) || fs::path(target).has_extension())) continue;
        const auto suggestion_for = [&](const std::string& run) {
            return program_suggestion(target, run, declaration_of(target, makefile), "", files);
        };
        std::vector<std::string> runs = makefile.recipe_of(target);
        std::erase_if(runs, [&](const std::string& line) { return !runs_own_program(line, entry.second); });
        if (!runs.empty()) {
            append(findings.benchmarks, transformed(runs, suggestion_for));
            std::ranges::copy(to_make_for(target, runs, makefile), std::inserter(to_make, to_make.end()));
        } else if (is_program) {
            programs.push_back(suggestion_for(shell::quote("./" + target)));
        } else if (!entry.second.recipe.empty() && findings.advice.empty()) {
            findings.advice = fmt::format(
                "The Makefile's target '{}' may be a benchmark, but its recipe is no plain command.", target);
        }
    }
    // Only a recipe knows a program's arguments.
    if (findings.benchmarks.empty()) {
        findings.benchmarks = programs;
        for (const Suggestion& each : programs) to_make.insert(each.name);
    }
    if (!to_make.empty()) findings.build += " " + shell::command_line({to_make.begin(), to_make.end()});
    return findings;
}

}  // namespace regress::settings
