#include "settings/option_set.hpp"

#include "formats/read_results.hpp"
#include "shell/secrets.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

void note_secrets_of(const Option& option, const std::string& text) {
    if (option.type != ValueType::variables && option.type != ValueType::matrix) {
        shell::note_secrets_in(text);
        return;
    }
    const std::size_t start = text.find('=') + 1;
    const std::string given = text.substr(start);
    for (const std::string& value : option.type == ValueType::matrix ? split(given, ',') : std::vector{given})
        shell::note_secrets_in(text.substr(0, start - 1), value);
}

}  // namespace

std::vector<std::string> Option::choices() const {
    if (name == option::read.name) return formats::harness_names();
    return traits.choices.empty() ? std::vector<std::string>() : split(traits.choices, ' ');
}

std::vector<std::string> OptionSet::all(const Option& option) const {
    return has(option) ? values.at(std::string(option.name)) : std::vector<std::string>();
}

void OptionSet::erase(const Option& option) {
    values.erase(std::string(option.name));
    lines.of_options.erase(std::string(option.name));
}

std::string OptionSet::text(const Option& option) const {
    const std::vector<std::string> given = all(option);
    return given.empty() ? "" : given.back();
}

std::string OptionSet::choice(const option::OneOf& option) const {
    const std::vector<std::string> choices = option.choices();
    std::string value = has(option) ? text(option) : choices.front();
    if (!contains(choices, value))
        throw OptionError(option, "unknown value '{}'; {}", value, suggest(value, choices));
    return value;
}

void ConfigLines::blame(const std::function<void()>& work) const {
    try {
        work();
    } catch (const FileError&) {
        throw;
    } catch (const UsageError& error) {
        const std::string_view message = error.what();
        if (const auto* bad = dynamic_cast<const OptionError*>(&error);
            bad != nullptr && of_options.contains(bad->option))
            throw FileError("{}{}", of_options.at(bad->option),
                            message.substr(Place::of_option(bad->option).name.size()));
        if (of_benchmark.empty()) throw;
        throw FileError("{}: {}", of_benchmark, message);
    }
}

void OptionSet::take_in_secrets() {
    for (const Option* each : option::of_a_job) {
        if (!has(*each) || each->type == ValueType::pattern || each->type == ValueType::patterns) continue;
        for (std::string& text : (*this)[*each]) {
            // The far side is given it masked, so it is restored only where it is run.
            if (each == &option::via && !shell::masks_in(text).empty()) continue;
            text = shell::with_secrets_restored(text);
            if (const std::vector<std::string> masks = shell::masks_in(text); !masks.empty())
                throw OptionError(*each, "a secret in '{}' is masked; export its value as {}", text,
                                  masks.front());
            note_secrets_of(*each, text);
        }
    }
}

std::string printed_filter(const BenchmarkId& id) {
    static const Regex mask(R"(\\\$\\\{REGRESS_HIDDEN_\w+\})");
    std::string pattern = escape_in_pattern(shell::with_secrets_masked(title_of(id)));
    mask.replace_all(pattern, ".*");
    return "^" + pattern + "$";
}

std::string printed_command(const std::vector<std::string>& words) {
    const auto printed = [](const std::string& word) {
        return shell::quote_in_one_line(shell::with_secrets_masked(word));
    };
    return join(transformed(words, printed), " ");
}

}  // namespace regress::settings
