#include "settings/layers.hpp"

#include <algorithm>

#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

// Setting an option removes those of a lower layer that do not go with it.
const std::vector<std::pair<Option, std::vector<Option>>>& displaced_options() {
    using namespace option;
    static const std::vector<std::pair<Option, std::vector<Option>>> displaced{
        {run, {variant, program, set}},
        {program, {run, extract, option::read, unit, server, same_output, sliced}},
        {variant, {run, extract, option::read, unit, server, same_output, sliced}},
        {extract, {option::read}},
        {option::read, {extract, unit, same_output}},
        {artifact, {checkouts}},
        {checkouts, {artifact}},
        {option::history, {no_history}},
        {against, {option::baseline}},
        {option::baseline, {against, rev, a}},
        {rev, {option::baseline, a, b}},
        {good, {over, switches}},
        {over, {good, bad, first_parent, paths, hunks, switches}},
        {switches, {good, bad, first_parent, paths, hunks, over}},
        {first_only, {thorough}},
        {thorough, {first_only}},
        {no_bisect, {option::bisect}}};
    return displaced;
}

bool assigns_to_names(const std::string& name) {
    return std::ranges::any_of(option::configurable, [&](const Option* each) {
        return each->name == name && (each->type == ValueType::variables || each->type == ValueType::matrix);
    });
}

}  // namespace

void drop_assignments(const std::vector<std::string>& named, std::vector<std::string>& from) {
    std::erase_if(from, [&](const std::string& old) {
        return std::ranges::any_of(
            named, [&](const std::string& each) { return old.starts_with(split(each, '=').front() + "="); });
    });
}

void lay_over(const OptionSet& upper, OptionSet& lower) {
    for (const auto& [option, displaced] : displaced_options()) {
        if (!upper.has(option)) continue;
        for (const Option& other : displaced) lower.erase(other);
    }
    drop_assignments(upper.all(option::env), lower[option::run_env]);
    for (const auto& [name, texts] : upper.values) {
        std::vector<std::string>& kept = lower.values[name];
        if (!assigns_to_names(name)) kept.clear();
        drop_assignments(texts, kept);
        append(kept, texts);
        lower.lines.erase(name);
        if (upper.lines.contains(name)) lower.lines[name] = upper.lines.at(name);
    }
    std::erase_if(lower.values, [](const auto& each) { return each.second.empty(); });
}

}  // namespace regress::settings
