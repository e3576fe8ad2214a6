#include "workflows/bisect/check.hpp"

#include <fmt/core.h>

#include "build/build_tree.hpp"
#include "process/shell.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

class OptionList {
public:
    void add(const std::string& option, const std::string& value) {
        words.insert(words.end(), {"--" + option, value});
    }

    void add_for_each_side(const std::string& option, const std::string& a, const std::string& b) {
        add(option, a);
        if (b != a) add(option, b);
    }

    std::vector<std::string> words;
};

void add_revisions(const Side& a, const Side& b, OptionList& options) {
    if (!a.commit || !b.commit) return;
    for (const std::string& id : {a.commit->id, b.commit->id}) options.add("rev", short_id(id));
    for (const auto& [path, commit] : b.pins) {
        const auto pin = [&, &at = path](const std::string& id) {
            return fmt::format("{}={}", at, short_id(id));
        };
        options.add_for_each_side("submodule", pin(a.pins.at(path)), pin(commit));
    }
}

}  // namespace

std::vector<std::string> options_to_compare(const Side& a, const Side& b, const Planned& planned,
                                            const Settings& settings) {
    OptionList options;
    add_revisions(a, b, options);

    // --env serves both sides, so a variable that differs between them goes into the commands.
    const auto variables_of = [&](const Side& side) {
        Environment variables = run_variables_for(settings, side.values);
        variables.merge(variables_for(settings, side.values));
        return variables;
    };
    const Environment for_a = variables_of(a);
    const Environment for_b = variables_of(b);
    if (planned.is_variant() && for_a != for_b) return {};
    const auto filled = [&](const std::string& line, const Side& side) {
        std::string exports;
        for (const auto& [name, value] : &side == &a ? for_a : for_b) {
            if (for_a.at(name) != for_b.at(name))
                exports += fmt::format("export {}={}; ", name, quote(value));
        }
        return exports + fill_command(line, side.values);
    };
    for (const std::string& line : settings.builds)
        options.add_for_each_side("build", filled(line, a), filled(line, b));
    for (const std::string& line : settings.prepares)
        options.add_for_each_side("prepare", filled(line, a), filled(line, b));
    options.add_for_each_side(planned.is_variant() ? "variant" : "run", filled(subject_of(a, planned), a),
                              filled(subject_of(b, planned), b));
    if (planned.is_variant()) options.add("filter", fmt::format("/{}$", planned.id.case_name));
    for (const auto& [name, value] : for_a) {
        if (value == for_b.at(name))
            options.add(settings.run_environment.contains(name) ? "run-env" : "env",
                        fmt::format("{}={}", name, value));
    }
    for (const auto& [name, value] : planned.id.params)
        options.add("param", fmt::format("{}={}", name, escape(value, ",")));
    if (!settings.run_folder.empty())
        options.add("folder", fill_text(settings.run_folder.native(), b.values));
    if (!settings.devices.empty()) options.add("device", planned.id.device);
    if (!settings.name.empty()) options.add("name", settings.name);
    return options.words;
}

void add_measuring_options(const Settings& settings, const Row& row, std::vector<std::string>& options) {
    if (options.empty()) return;
    OptionValues kept;
    for (const char* option : {"build-input", "artifact", "checkouts", "build-timeout", "tag", "metric",
                               "extract", "read", "unit", "better", "warmup", "cpus", "timeout"}) {
        if (settings.recipe.contains(option)) kept[option] = settings.recipe.at(option);
    }
    std::ranges::move(words_of(kept), std::back_inserter(options));
    if (const double threshold = row.threshold.value_or(defaults::paired_threshold);
        threshold != defaults::paired_threshold)
        options.insert(options.end(), {"--threshold", fmt::format("{:g}%", 100 * threshold)});
}

void narrow_to(const BenchmarkId& id, std::vector<std::string>& options) {
    options.insert(options.end(), {"--filter", fmt::format("^{}$", escape_in_pattern(title_of(id)))});
}

}  // namespace regress
