#include "cli/option_resolver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "build/build_tree.hpp"
#include "cli/read_settings.hpp"
#include "plan/plan.hpp"
#include "plan/variant_params.hpp"
#include "settings/recipe.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

// Setting an option takes back those of a lower layer that do not go with it.
const std::map<std::string, std::vector<std::string>>& displaced_by() {
    static const std::map<std::string, std::vector<std::string>> displaced{
        {"run", {"variant", "set"}},
        {"variant", {"run", "extract", "read", "unit"}},
        {"extract", {"read"}},
        {"read", {"extract", "unit"}},
        {"artifact", {"checkouts"}},
        {"checkouts", {"artifact"}},
        {"history", {"no-history"}},
        {"against", {"baseline"}},
        {"baseline", {"against", "rev", "a"}},
        {"rev", {"baseline", "a", "b"}},
        {"good", {"over", "switch"}},
        {"over", {"good", "bad", "first-parent", "paths", "switch"}},
        {"switch", {"good", "bad", "first-parent", "paths", "over"}},
        {"no-bisect", {"bisect"}}};
    return displaced;
}

void take_back(const std::string& option, Arguments& from) {
    from.values.erase(option);
    from.origin.options.erase(option);
}

void drop_assignments(const std::vector<std::string>& of, std::vector<std::string>& from) {
    std::erase_if(from, [&](const std::string& old) {
        return std::ranges::any_of(
            of, [&](const std::string& each) { return old.starts_with(split(each, '=').front() + "="); });
    });
}

// Options that assign to names are replaced name by name.
void lay_over(const OptionValues& values, const Origin& origin, Arguments& onto) {
    constexpr std::array by_name{"env", "run-env", "param", "set", "submodule", "slurm"};
    for (const auto& [option, texts] : values) {
        if (displaced_by().contains(option)) {
            for (const std::string& other : displaced_by().at(option)) take_back(other, onto);
        }
        if (option == "env") drop_assignments(texts, onto.values["run-env"]);
    }
    for (const auto& [option, texts] : values) {
        std::vector<std::string>& kept = onto.values[option];
        if (std::ranges::count(by_name, option) == 0) kept.clear();
        drop_assignments(texts, kept);
        kept.insert(kept.end(), texts.begin(), texts.end());
        onto.origin.options.erase(option);
        if (origin.options.contains(option)) onto.origin.options[option] = origin.options.at(option);
    }
    std::erase_if(onto.values, [](const auto& option) { return option.second.empty(); });
}

bool uses_param(const std::string& name, const Settings& settings) {
    return is_mentioned(name, settings) || (settings.runs.empty() && VariantParams::has(name));
}

void reject_unknown_benchmarks(const Arguments& typed, const std::vector<std::string>& known) {
    for (const std::string& name : typed.all("benchmark")) {
        if (std::ranges::count(known, name) == 0) {
            throw UsageError(fmt::format(
                "--benchmark: unknown benchmark '{}'; {}", name,
                suggest(name, known, "it chooses among the [[benchmark]] entries of a regress.toml")));
        }
    }
}

}  // namespace

// A drawn seed has 32 bits, which every reader of JSON keeps exactly.
OptionResolver::OptionResolver(const Arguments& typed, const std::set<std::string>& only)
    : typed_(typed),
      taken_(only.empty() ? typed.known : only),
      folder_(fs::current_path()),
      drawn_seed_(std::random_device()()) {
    const fs::path root = project_root(folder_);
    const auto named = typed.one("config");
    if (named && typed.has("no-config"))
        throw UsageError("--config and --no-config do not mix; give one or the other");
    const auto file = named ? std::optional<fs::path>(*named) : find_config(folder_, root);
    if (file && !typed.has("no-config")) {
        constexpr std::size_t most_bytes = 20'000'000;
        config_ =
            parse_config(read_file(*file, most_bytes), named ? *file : file->lexically_proximate(folder_));
        const fs::path home = fs::canonical(fs::absolute(*file).parent_path());
        if (file->filename() == config_name &&
            (lies_in(home, root) || project_root(home) != home || fs::exists(home / ".git")))
            folder_ = home;
    }
    if (folder_ != fs::current_path() && typed_.has("build-input")) {
        for (std::string& path : typed_.values["build-input"])
            path = fs::absolute(path).lexically_proximate(folder_);
    }
    job_ = layered(nullptr);
    job_.origin.blame([&] { executor_ = read_executor(job_); });
}

void OptionResolver::assume(const std::string& option, const std::string& value) {
    typed_.values[option] = {value};
    job_ = layered(nullptr);
}

void OptionResolver::lay(const ConfigTable& table, Arguments& onto) const {
    OptionValues values = table.values;
    if (values.contains("inconclusive"))
        values["strict"] = values["inconclusive"].front() == "fail" ? std::vector<std::string>{"true"}
                                                                    : std::vector<std::string>();
    std::erase_if(values, [&](const auto& option) {
        return !taken_.contains(option.first) && option.first != "paths";
    });
    for (auto& [option, texts] : values) {
        constexpr std::array paths{"output", "report", "history", "a", "b"};
        for (std::string& text : texts) {
            const bool is_path = option == "baseline" ? text.find('/') != std::string::npos
                                                      : std::ranges::count(paths, option) > 0;
            if (is_path && text != "-" && folder_ != fs::current_path()) text = folder_ / text;
        }
    }
    lay_over(values, table.origin, onto);
}

Arguments OptionResolver::layered(const ConfigTable* benchmark) const {
    Arguments all = typed_;
    all.values.clear();
    if (config_) {
        lay(config_->top, all);
        if (config_->commands.contains(typed_.command)) lay(config_->commands.at(typed_.command), all);
    }
    if (benchmark != nullptr || typed_.has("run") || typed_.has("variant")) take_back("name", all);
    if (benchmark != nullptr) {
        lay(*benchmark, all);
        all.origin.place = benchmark->origin.place;
    }
    lay_over(typed_.values, {}, all);
    if (all.paths.empty()) all.paths = all.all("paths");
    return all;
}

Settings OptionResolver::finished(Arguments arguments, const fs::path& folder,
                                  const std::string& label) const {
    const auto is_from_config = [&](const char* option) { return arguments.origin.options.contains(option); };
    const bool has_revisions = arguments.has("rev") || arguments.has("good") ||
                               (typed_.command == "ci" && !arguments.has("baseline"));
    // Without a revision, a variant is the one in this program, whatever the project builds.
    if (arguments.has("variant") && !has_revisions && is_from_config("build")) take_back("build", arguments);
    for (const char* option : {"artifact", "build-input", "checkouts"}) {
        if (is_from_config(option) && !arguments.has("build") &&
            (!config_ || config_->top.values.contains("build")))
            take_back(option, arguments);
    }
    const bool is_one_side = typed_.command == "run" || typed_.command == "record";
    if (is_from_config("name") &&
        (arguments.has("variant") || (is_one_side && arguments.all("run").size() > 1)))
        take_back("name", arguments);

    Settings settings;
    arguments.origin.blame([&] { settings = read_settings(arguments, folder); });
    settings.label = label;
    settings.executor = &executor();
    settings.origin = arguments.origin;
    settings.is_gate = typed_.command == "ci";
    settings.skips_absent_devices = is_from_config("device") && !arguments.has("require-devices");
    if (!arguments.has("seed")) settings.sampling.seed = drawn_seed_;
    if (config_ && !typed_.has("threshold")) settings.thresholds = config_->thresholds;
    return settings;
}

Settings OptionResolver::settings() const {
    Arguments arguments = job_;
    for (const char* option : {"artifact", "build-input", "checkouts", "extract", "unit", "variant"})
        take_back(option, arguments);
    return finished(arguments, fs::current_path(), "");
}

bool OptionResolver::follows_config() const {
    const bool is_typed = (typed_.has("run") || typed_.has("variant")) && !typed_.has("benchmark");
    return config_ && !config_->benchmarks.empty() && !is_typed;
}

bool OptionResolver::is_chosen(const std::string& name) const {
    return !typed_.has("benchmark") || std::ranges::count(typed_.all("benchmark"), name) > 0;
}

Settings OptionResolver::from_flags() const {
    reject_unknown_benchmarks(typed_, {});
    Arguments arguments = job_;
    const auto is_from_config = [&](const char* option) { return arguments.origin.options.contains(option); };
    if (is_from_config("run") || is_from_config("variant")) return finished(arguments, folder_, "");
    if (!is_from_config("build") && !is_from_config("folder"))
        return finished(arguments, fs::current_path(), "");
    // The config's build starts in its own folder, and the typed command where the user stands.
    if (!is_from_config("folder") && folder_ != fs::current_path())
        arguments.values["folder"] = {fs::current_path().lexically_relative(folder_) /
                                      arguments.one("folder").value_or("")};
    return finished(arguments, folder_, "");
}

Definitions OptionResolver::definitions() const {
    Definitions all;
    if (follows_config() && config_) {
        std::vector<std::string> names;
        for (const ConfigTable& benchmark : config_->benchmarks) {
            names.push_back(benchmark.name);
            if (is_chosen(benchmark.name))
                all.push_back(finished(layered(&benchmark), folder_, benchmark.name));
        }
        reject_unknown_benchmarks(typed_, names);
        if (typed_.has("name") && all.size() > 1)
            throw UsageError(
                "--name cannot serve several benchmarks; choose one of the config's with --benchmark");
    } else {
        all.push_back(from_flags());
    }
    // A parameter that is meant for all need not be of use to each.
    const auto is_shared = [&](const std::string& name) {
        const auto sets_it = [&](const std::string& text) { return text.starts_with(name + "="); };
        const bool is_a_default = config_ && config_->top.values.contains("param") &&
                                  std::ranges::any_of(config_->top.values.at("param"), sets_it);
        return is_a_default ||
               std::ranges::any_of(all, [&](const Settings& other) { return uses_param(name, other); });
    };
    for (Settings& settings : all) {
        for (const auto& [name, values] : std::map(settings.params)) {
            if (uses_param(name, settings) || !is_shared(name)) continue;
            settings.params.erase(name);
            drop_assignments({name}, settings.recipe["param"]);
        }
    }
    return all;
}

Settings OptionResolver::from_recipe(const RecordedBenchmark& benchmark, const OptionValues& flags) const {
    // The recording's own options stand where the config's would.
    Arguments arguments = job_;
    for (const auto& [option, values] : recipe_of(job_.values)) take_back(option, arguments);
    arguments.values.merge(with_recipe(flags, benchmark.recipe));
    const fs::path recorded_folder = fs::weakly_canonical(project_root(folder_) / benchmark.folder);
    return finished(arguments, flags.contains("run") ? fs::current_path() : recorded_folder, benchmark.name);
}

Definitions OptionResolver::recorded(const Snapshot& snapshot) const {
    Definitions all;
    for (RecordedBenchmark benchmark : snapshot.benchmarks) {
        // Their digests only name a cached build, and they may be gone.
        std::erase_if(benchmark.recipe["build-input"], [&](const std::string& path) {
            return !fs::exists(project_root(folder_) / benchmark.folder / path);
        });
        OptionValues secrets;
        for (const char* option : {"env", "run-env"}) {
            for (const std::string& text : job_.all(option)) {
                if (recipe_of({{option, {text}}}).empty()) secrets[option].push_back(text);
            }
        }
        all.push_back(from_recipe(benchmark, secrets));
    }
    return all;
}

Definitions OptionResolver::recorded_with_flags(const Snapshot& snapshot) const {
    std::vector<const RecordedBenchmark*> chosen;
    std::vector<std::string> names;
    const bool is_typed = (typed_.has("run") || typed_.has("variant")) && !typed_.has("benchmark") &&
                          snapshot.benchmarks.size() > 1;
    for (const RecordedBenchmark& benchmark : snapshot.benchmarks) {
        if (!benchmark.name.empty()) names.push_back(benchmark.name);
        const Arguments recipe{.values = benchmark.recipe};
        const bool runs_the_same =
            recipe.all("run") == typed_.all("run") && recipe.all("variant") == typed_.all("variant");
        if (is_typed ? runs_the_same : is_chosen(benchmark.name)) chosen.push_back(&benchmark);
    }
    reject_unknown_benchmarks(typed_, names);
    if (chosen.empty())
        throw UsageError(fmt::format(
            "--baseline: it holds several benchmarks; say with --benchmark which this one replaces: {}",
            join(names, ", ")));
    Definitions all;
    for (const RecordedBenchmark* benchmark : chosen) {
        Settings& settings = all.emplace_back(from_recipe(*benchmark, typed_.values));
        // The same devices again, even where a better one has appeared. A harness picks its own.
        if (settings.harness || typed_.has("device")) continue;
        settings.devices.clear();
        for (const Row& row : snapshot.report.rows) {
            if (row.benchmark == benchmark->name) settings.devices.push_back(row.id.device);
        }
    }
    return all;
}

}  // namespace regress
