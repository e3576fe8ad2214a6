#include "settings/option_set.hpp"

#include <algorithm>

#include "formats/read_results.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::settings {

std::vector<std::string> Option::choices() const {
    if (name == option::read.name) return formats::harness_names();
    return traits.choices.empty() ? std::vector<std::string>() : split(traits.choices, ' ');
}

std::vector<std::string> OptionSet::all(const Option& option) const {
    return has(option) ? values.at(std::string(option.name)) : std::vector<std::string>();
}

void OptionSet::erase(const Option& option) {
    values.erase(std::string(option.name));
    lines.erase(std::string(option.name));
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

void OptionSet::blame(const std::function<void()>& work) const {
    try {
        work();
    } catch (const FileError&) {
        throw;
    } catch (const UsageError& error) {
        const std::string_view message = error.what();
        if (const auto* bad = dynamic_cast<const OptionError*>(&error);
            bad != nullptr && lines.contains(bad->option))
            throw FileError("{}{}", lines.at(bad->option),
                            message.substr(Place::of_option(bad->option).name.size()));
        if (line.empty()) throw;
        throw FileError("{}: {}", line, message);
    }
}

std::vector<std::string> words_of(const OptionValues& values) {
    std::vector<std::string> words;
    for (const auto& [name, texts] : values) {
        for (const std::string& text : texts) words.insert(words.end(), {"--" + name, text});
    }
    return words;
}

void reject_mix(const Option& one, const Option& other, std::string_view advice) {
    throw OptionError(one, " and --{} do not mix; {}", other.name, advice);
}

}  // namespace regress::settings
