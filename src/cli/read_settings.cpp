#include "cli/read_settings.hpp"

#include <fmt/core.h>

#include "executors/executors.hpp"
#include "formats/read_results.hpp"
#include "process/cpus.hpp"
#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

// Applies `parse(text, place)` to the option's value, if it has one.
template <typename Parse>
auto parsed(const Arguments& arguments, const std::string& option, Parse parse) {
    const auto text = arguments.one(option);
    return text ? std::optional(parse(*text, "--" + option)) : std::nullopt;
}

auto count_from(std::uint64_t least) {
    return [least](const std::string& text, const std::string& place) {
        return parse_count(text, place, least);
    };
}

Pattern parse_pattern(const std::string& text, const std::string& place) {
    return {text, place};
}

double parse_alpha(const std::string& text, const std::string& place) {
    const double alpha = parse_fraction(text, place);
    if (alpha < 1e-12 || alpha > 0.5) {
        throw UsageError(fmt::format(
            "{}: '{}' will not do; give a chance above 0 and up to 0.5, such as 0.01", place, text));
    }
    return alpha;
}

std::pair<std::string, std::string> parse_assignment(const std::string& text, std::string_view place,
                                                     std::string_view example) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || !is_identifier(text.substr(0, equals))) {
        throw UsageError(fmt::format("{}: '{}' does not start with a name and '='; write it like {}", place,
                                     text, example));
    }
    return {text.substr(0, equals), text.substr(equals + 1)};
}

Environment read_variables(const Arguments& arguments, const std::string& option) {
    Environment variables;
    for (const std::string& text : arguments.all(option)) {
        auto [name, value] = parse_assignment(text, "--" + option, "OMP_NUM_THREADS=4");
        variables[name] = std::move(value);
    }
    return variables;
}

// At each comma that has no backslash before it.
std::vector<std::string> split_values(const std::string& list) {
    std::vector<std::string> values;
    for (const std::string& piece : split(list, ',')) {
        if (values.empty() || !values.back().ends_with('\\')) {
            values.push_back(piece);
        } else {
            values.back().back() = ',';
            values.back() += piece;
        }
    }
    return values;
}

void read_benchmarks(const Arguments& arguments, Settings& settings) {
    settings.revisions = arguments.all("rev");
    settings.builds = arguments.all("build");
    settings.runs = arguments.all("run");
    settings.variants = arguments.all("variant");
    settings.prepares = arguments.all("prepare");
    settings.name = arguments.one("name").value_or("");
    settings.tag = arguments.choice("tag", {"short", "long", "all"});
    settings.filter = parsed(arguments, "filter", parse_pattern);
    settings.environment = read_variables(arguments, "env");
    settings.run_environment = read_variables(arguments, "run-env");
    settings.run_folder = arguments.one("folder").value_or("");
    settings.platform = arguments.one("platform").value_or("");
    for (const std::string& text : arguments.all("param")) {
        const auto [name, list] = parse_assignment(text, "--param", "size=10,100");
        if (name == "prefix")
            throw UsageError("--param: {prefix} already names a side's private folder; choose another name");
        for (const std::string& value : split_values(list)) settings.params[name].push_back(value);
    }
    for (const std::string& text : arguments.all("set")) {
        auto [name, value] = parse_assignment(text, "--set", "cat=pinned");
        settings.switches[name].push_back(std::move(value));
    }
    settings.devices = arguments.all("device");
}

void read_builds(const Arguments& arguments, Settings& settings) {
    for (const char* option : {"artifact", "build-input", "checkouts"}) {
        if (arguments.has(option) && !arguments.has("build") && !arguments.has("variant"))
            throw UsageError(fmt::format("--{}: there is no build for it; give --build too", option));
    }
    settings.artifacts = arguments.all("artifact");
    for (const std::string& pattern : settings.artifacts) {
        if (pattern.starts_with('/'))
            throw UsageError(fmt::format(
                "--artifact: '{}' is absolute; give it from the folder where the build starts", pattern));
    }
    for (const std::string& path : arguments.all("build-input")) {
        if (!std::filesystem::exists(settings.build_inputs.emplace_back(settings.folder / path)))
            throw UsageError(fmt::format(
                "--build-input: '{}' does not exist; name a file or folder that the build reads", path));
    }
    settings.checkouts = parsed(arguments, "checkouts", count_from(2)).value_or(0);
    if (settings.checkouts > 0 && !settings.artifacts.empty())
        throw UsageError(
            "--checkouts and --artifact do not mix; give --artifact if the build's files can be moved");
    constexpr std::size_t most_checkouts = 64;
    if (settings.checkouts > most_checkouts)
        throw UsageError(fmt::format("--checkouts: {} is over {}; three or four are enough",
                                     settings.checkouts, most_checkouts));
    settings.cache_limit = read_cache_limit(arguments);
    for (const std::string& text : arguments.all("submodule")) {
        const std::size_t equals = text.rfind('=');
        if (equals == std::string::npos || equals == 0)
            throw UsageError(fmt::format(
                "--submodule: '{}' lacks a path or a revision; write it like third_party/fmt=9.1.0", text));
        settings.submodules[text.substr(0, equals)].push_back(text.substr(equals + 1));
    }
}

void read_metrics(const Arguments& arguments, Settings& settings) {
    settings.metrics = arguments.all("metric");
    settings.extract = parsed(arguments, "extract", parse_pattern);
    if (arguments.has("read")) settings.harness = arguments.choice("read", harness_names());
    if (settings.harness && (settings.extract || !settings.variants.empty()))
        throw UsageError(fmt::format("--read and {} do not mix; give one or the other",
                                     settings.extract ? "--extract" : "--variant"));
    settings.unit = arguments.one("unit").value_or("");
    if (arguments.has("better"))
        settings.better = better_named(arguments.choice("better", {"lower", "higher"}));
    if (settings.extract && !settings.extract->has_group()) {
        throw UsageError(fmt::format(
            "--extract: '{}' has no group; put the number in parentheses, like 'took ([0-9.]+) ms'",
            settings.extract->text()));
    }
    if (!settings.extract && !settings.unit.empty()) {
        throw UsageError(
            fmt::format("--unit: '{}' has no value to describe; give --extract too", settings.unit));
    }
}

bool is_on_slurm(const Arguments& arguments) {
    return arguments.has("executor") ? arguments.choice("executor", {"local", "slurm"}) == "slurm"
                                     : arguments.has("slurm");
}

void require_room_for_a_pair(const Arguments& arguments, const Sampling& sampling) {
    for (const char* option : {"prepare", "fast"}) {
        if (arguments.has(option))
            throw UsageError(fmt::format("--at-once and --{} do not mix; give one or the other", option));
    }
    if (sampling.cpus.value_or(allowed_cpus()).size() < 2)
        throw UsageError("--at-once: there is only one CPU to run on; leave it out, or give --cpus two");
}

void read_limits(const Arguments& arguments, Settings& settings) {
    settings.threshold = parsed(arguments, "threshold", parse_fraction);
    settings.margin = parsed(arguments, "margin", parse_fraction);
    settings.alpha = parsed(arguments, "alpha", parse_alpha).value_or(settings.alpha);
    settings.fast = arguments.has("fast");
    settings.samples = parsed(arguments, "runs", count_from(1));
    settings.max_runs = parsed(arguments, "max-runs", count_from(1));
    settings.max_time = parsed(arguments, "max-time", parse_duration);
    settings.timeout = parsed(arguments, "timeout", parse_duration);
    settings.build_timeout = parsed(arguments, "build-timeout", parse_duration);

    Sampling& sampling = settings.sampling;
    sampling.warmups = parsed(arguments, "warmup", count_from(0)).value_or(sampling.warmups);
    // Which CPUs a node has, only the node can tell.
    const auto parse_any_cpus = [&](const std::string& text, const std::string& place) {
        return is_on_slurm(arguments) ? parse_cpus_elsewhere(text, place) : parse_cpus(text, place);
    };
    sampling.cpus = parsed(arguments, "cpus", parse_any_cpus);
    sampling.seed = parsed(arguments, "seed", count_from(0)).value_or(0);
    if (arguments.has("at-once")) require_room_for_a_pair(arguments, sampling);
}

}  // namespace

std::unique_ptr<Executor> read_executor(const Arguments& arguments) {
    constexpr std::size_t most_jobs = 200;
    const std::size_t jobs = parsed(arguments, "jobs", count_from(1)).value_or(1);
    if (jobs > most_jobs)
        throw UsageError(fmt::format("--jobs: {} is too many; give at most {}", jobs, most_jobs));
    const bool at_once = arguments.has("at-once");
    if (at_once && is_on_slurm(arguments))
        throw UsageError("--at-once is for this machine; on Slurm, --jobs measures on several nodes");
    if (is_on_slurm(arguments)) return slurm_executor(read_slurm_options(arguments.all("slurm")), jobs);
    return jobs > 1 || at_once ? local_agents(jobs, at_once) : nullptr;
}

std::uint64_t read_cache_limit(const Arguments& arguments) {
    if (const auto limit = parsed(arguments, "cache-limit", parse_size)) return *limit;
    const std::string limit = variable("REGRESS_CACHE_LIMIT");
    return limit.empty() ? Settings().cache_limit : parse_size(limit, "REGRESS_CACHE_LIMIT");
}

Settings read_settings(const Arguments& arguments, const std::filesystem::path& folder) {
    Settings settings{.folder = folder, .recipe = arguments.values};
    read_benchmarks(arguments, settings);
    read_builds(arguments, settings);
    read_metrics(arguments, settings);
    read_limits(arguments, settings);
    return settings;
}

}  // namespace regress
