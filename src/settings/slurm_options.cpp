#include "settings/slurm_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "results/units.hpp"
#include "settings/options.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

std::string time_limit_in(const std::string& text) {
    static const Regex of_slurm(R"(\A(?:\d+-\d+(?::\d+){0,2}|\d+(?::\d+){1,2})\z)");
    if (of_slurm.is_in(text)) return text;
    if (parse_number(text))
        throw OptionError(option::slurm, "a bare time of '{0}' is ambiguous; write {0}m or {0}s", text);
    return fmt::format("{:.0f}", std::ceil(parse_duration(text, option::slurm) / 60));
}

void set_resource(const std::string& key, const std::string& value, Resources& resources) {
    static const Regex gpus(R"(\A(?:[\w.-]+:)?\d+\z)");
    if (key == "partition") resources.partition = value;
    if (key == "account") resources.account = value;
    if (key == "constraint") resources.constraint = value;
    if (key == "time") resources.time = time_limit_in(value);
    if (key == "nodes") resources.nodes = parse_count(value, option::slurm, 1);
    if (key == "cpus") resources.cpus = parse_count(value, option::slurm, 1);
    if (key == "gpus") {
        if (!gpus.is_in(value))
            throw OptionError(option::slurm, "gpus of '{}' will not do; write it like 2 or a100:2", value);
        resources.gpus = value == "0" ? "" : value;
    }
    if (key == "args") {
        const auto words = shell::plain_words(value);
        if (!words || !words->front().starts_with('-'))
            throw OptionError(option::slurm,
                              "args of '{}' will not do; give options of srun, like --qos=high", value);
        append(resources.arguments, *words);
    }
}

// For srun, --exclusive also means --exact: the job holds its nodes, but its task gets one core of each. It
// cannot be told otherwise, so that task starts a second step, which gets them all. A container may lack
// srun.
std::vector<std::string> step_on_all_cores(std::size_t nodes) {
    return {"/bin/sh", "-c",
            fmt::format(R"(command -v srun >/dev/null || exec "$@"; [ "$SLURM_PROCID" = 0 ] || exit 0; )"
                        R"(exec srun --overlap --nodes={0} --ntasks={0} --ntasks-per-node=1 --export=ALL )"
                        R"(--cpu-bind=none --mpi=none --input=0 --wait=0 "$@")",
                        nodes),
            "sh"};
}

}  // namespace

SlurmOptions read_slurm_options(const std::vector<std::string>& assignments) {
    std::vector<std::string> known;
    for (const char* prefix : {"", "build.", "run."}) {
        for (const char* key :
             {"partition", "account", "constraint", "time", "gpus", "nodes", "cpus", "args"})
            known.push_back(std::string(prefix) + key);
    }
    std::erase(known, "build.nodes");
    // What is meant for both comes first, so that the other wins.
    std::vector<std::string> ordered = assignments;
    std::ranges::stable_partition(ordered,
                                  [](const std::string& text) { return text.find('=') < text.find('.'); });
    SlurmOptions options;
    for (const std::string& text : ordered) {
        const std::string name = split(text, '=').front();
        if (!contains(known, name))
            throw OptionError(option::slurm, "unknown key '{}'; {}", name, suggest(name, known));
        if (text.size() < name.size() + 2)
            throw OptionError(option::slurm, "'{0}' lacks a value; write it like {0}=VALUE", name);
        const std::string key = split(name, '.').back();
        const std::string value = text.substr(name.size() + 1);
        if (!name.starts_with("build.")) set_resource(key, value, options.run);
        // Compiling holds no GPU unless that is asked for by name.
        if (name.starts_with("build.") || (name == key && key != "gpus" && key != "nodes"))
            set_resource(key, value, options.build);
    }
    return options;
}

SlurmAllocation allocation_in(const Environment& environment) {
    const auto value = [&](const char* name) {
        return environment.contains(name) ? environment.at(name) : "";
    };
    // The shell that salloc starts is a step with one of the highest numbers, and holds nothing.
    constexpr double first_special_step = 4294967280;
    const double step = parse_number(value("SLURM_STEP_ID")).value_or(-1);
    return {value("SLURM_JOB_ID"),
            static_cast<std::size_t>(parse_number(value("SLURM_JOB_NUM_NODES")).value_or(1)),
            step >= 0 && step < first_special_step};
}

std::vector<std::string> srun_words(const SlurmOptions& options, Work work, const SlurmAllocation& allocation,
                                    const std::string& name, const std::vector<std::string>& excluded_nodes) {
    const Resources& wanted = work == Work::build ? options.build : options.run;
    std::vector<std::string> words{"srun",
                                   "--job-name=" + name,
                                   fmt::format("--nodes={}", wanted.nodes),
                                   fmt::format("--ntasks={}", wanted.nodes),
                                   "--ntasks-per-node=1",
                                   "--export=ALL",
                                   "--chdir=/",
                                   "--cpu-bind=none",
                                   "--mpi=none",
                                   "--input=0",
                                   "--wait=0"};
    const auto add = [&](const char* option, const std::string& value) {
        if (!value.empty()) words.push_back(fmt::format("--{}={}", option, value));
    };
    add("time", wanted.time);
    add("constraint", wanted.constraint);
    add("gpus-per-node", wanted.gpus);
    if (wanted.cpus > 0 && (work == Work::build || allocation.job.empty()))
        add("cpus-per-task", std::to_string(wanted.cpus));
    add("exclude", join(excluded_nodes, ","));
    if (allocation.job.empty()) {
        add("partition", wanted.partition);
        add("account", wanted.account);
        if (work == Work::run) words.emplace_back("--exclusive");
    } else {
        // A step has its nodes to itself, unless it asks for some CPUs only, or overlaps.
        if (work == Work::build && wanted.cpus > 0) words.emplace_back("--exact");
        if (allocation.is_in_step) words.emplace_back("--overlap");
        if (work == Work::build && wanted.gpus.empty()) words.emplace_back("--gres=none");
    }
    append(words, wanted.arguments);
    if (work == Work::run && allocation.job.empty() && wanted.cpus == 0)
        append(words, step_on_all_cores(wanted.nodes));
    return words;
}

}  // namespace regress::settings
