#include "settings/keys.hpp"

#include <algorithm>
#include <map>

#include "util/ranges.hpp"

namespace regress::settings {
namespace {

using Keys = std::vector<Key>;

// A key is spelled as its option is, but for underscores.
Keys keys_for(const std::vector<Option>& options) {
    Keys keys;
    for (const Option& option : options) {
        std::ranges::replace(keys.emplace_back(Key{std::string(option.name), option}).name, '-', '_');
        if (!option.traits.plural.empty()) keys.push_back({std::string(option.traits.plural), option});
    }
    return keys;
}

Keys keys_for(Scope scope) {
    std::vector<Option> options;
    for (const Option* each : option::of_a_job) {
        if (each->scope == scope) options.push_back(*each);
    }
    return keys_for(options);
}

Key table_key(std::string_view name, std::string_view help, ValueType type = ValueType::table) {
    return {std::string(name), {type, Scope::command, Role::judgement, name, "", help}};
}

Keys operator+(Keys keys, const Keys& more) {
    append(keys, more);
    return keys;
}

// `work` is "build.", "run." or, for both, nothing.
Keys keys_for_slurm(const std::string& work) {
    using enum ValueType;
    const auto resource = [&](const std::string& name, ValueType type, std::string_view help) {
        return Key{name, {type, Scope::job, option::slurm.role, option::slurm.name, "", help}, work + name};
    };
    Keys keys{resource("partition", text, "Slurm's partition"),
              resource("account", text, "The account to charge"),
              resource("constraint", text, "Features that a node must have"),
              resource("time", text, "A job's time limit, such as 2h or 2:00:00"),
              resource("gpus", plain, "On each node, such as 2 or a100:2. For builds only if set there"),
              resource("cpus", count, "For the command on each node"),
              resource("args", texts, "Further options of srun")};
    if (work != "build.") keys.push_back(resource("nodes", count, "For one run"));
    return keys;
}

std::map<std::string, Keys> all_keys() {
    using namespace option;
    const Keys of_benchmark =
        keys_for(Scope::benchmark) + Keys{table_key("build", "The build: its command, or a table")};
    const Keys of_rows = keys_for({row_key::name, row_key::filter, row_key::device, row_key::metric});
    const Keys tables{
        table_key("benchmark", "One thing to measure. Its keys win over those at the top", ValueType::tables),
        table_key("thresholds", "A threshold for some rows. The last one that matches wins",
                  ValueType::tables),
        table_key("waive", "A result that regress ci accepts", ValueType::tables),
        table_key("executor", "Where builds and runs happen: local, slurm, or a table"),
        table_key("ci", "For regress ci"),
        table_key("bisect", "For regress bisect")};
    return {{"", of_benchmark + keys_for(Scope::job) + tables},
            {"benchmark", of_benchmark + Keys{{"env", run_env}}},
            {"build", Keys{{"command", option::build},
                           {"inputs", build_input},
                           {"artifacts", artifact},
                           {"timeout", build_timeout}} +
                          keys_for({checkouts, env, setup, setup_input})},
            {"ci", keys_for({against, option::baseline, stored, option::bisect, margin, rule_out, max_runs,
                             max_time, strict, option::report, inconclusive})},
            {"bisect",
             keys_for({good, bad, first_parent, over, switches, skip, fresh, hunks, first_only, thorough,
                       no_guess, max_runs, max_time, paths, patch, pin, source, option::packages})},
            {"executor", keys_for_slurm("") + Keys{{"kind", executor},
                                                   {"jobs", jobs},
                                                   table_key("build", "For builds only"),
                                                   table_key("run", "For runs only")}},
            {"executor.build", keys_for_slurm("build.")},
            {"executor.run", keys_for_slurm("run.")},
            {"thresholds", of_rows + keys_for({row_key::threshold})},
            {"waive", of_rows + keys_for({row_key::reason, row_key::up_to, row_key::verdict})}};
}

}  // namespace

const std::vector<Key>& keys_in(const std::string& table_name) {
    static const std::map<std::string, Keys> keys = all_keys();
    return keys.at(table_name);
}

std::string table_under(const std::string& parent, const Key& key) {
    return parent == "executor" ? parent + "." + key.name : key.name;
}

const std::vector<std::string>& table_names() {
    static const std::vector<std::string> names{
        "",      "benchmark", "build",          "ci",          "bisect", "thresholds",
        "waive", "executor",  "executor.build", "executor.run"};
    return names;
}

}  // namespace regress::settings
