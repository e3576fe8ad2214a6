#include "workflows/baseline/recorded_job.hpp"

#include "git/repository.hpp"
#include "settings/combinations.hpp"
#include "shell/secrets.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::baseline {
namespace {

// The migration of a recipe from before version 4.
void complete(settings::OptionSet& recipe, const std::vector<std::string>& secrets,
              const settings::Definition& today) {
    recipe[option::cpus] = today.all(option::cpus);
    if (!recipe.has(option::artifact) && recipe.has(option::build))
        recipe[option::checkouts] = today.all(option::checkouts);
    for (const std::string& name : secrets) {
        bool is_known = name.starts_with("REGRESS_HIDDEN_") || inherited_environment().contains(name);
        for (const settings::Option& each : {option::env, option::run_env}) {
            for (const std::string& text : today.all(each)) {
                if (!text.starts_with(name + "=")) continue;
                recipe[each].push_back(text);
                is_known = true;
            }
        }
        if (!is_known)
            throw OptionError(option::baseline,
                              "it was recorded with {0}, whose value looks like a secret and was not stored; "
                              "export it, or give --env {0}=VALUE",
                              name);
    }
}

}  // namespace

void restore_secrets(store::Snapshot& snapshot) {
    const auto restore = [](std::string& text) { text = shell::with_secrets_restored(text); };
    for (store::RecordedBenchmark& benchmark : snapshot.benchmarks) {
        restore(benchmark.name);
        for (auto& [name, values] : benchmark.options) std::ranges::for_each(values, restore);
    }
    for (Row& row : snapshot.report.rows) {
        restore(row.benchmark);
        restore(row.id.subject);
        for (auto& [name, value] : row.id.params) restore(value);
    }
}

void follow_renames(store::Snapshot& snapshot, const settings::JobSpec& today,
                    const settings::Config& config) {
    for (store::RecordedBenchmark& recorded : snapshot.benchmarks) {
        const auto is_it = [&](const settings::BenchmarkSpec& now) {
            return !contains(snapshot.benchmarks, now.label, &store::RecordedBenchmark::name) &&
                   now.definition.is_same_but_for_name(settings::Definition(recorded.options));
        };
        const auto now = std::ranges::find_if(today.benchmarks, is_it);
        if (recorded.name.empty() ||
            contains(config.benchmarks, recorded.name, &settings::ConfigTable::name) ||
            now == today.benchmarks.end())
            continue;
        for (Row& row : snapshot.report.rows) {
            if (row.benchmark != recorded.name) continue;
            if (!now->name.empty() && row.id.subject.starts_with(recorded.name))
                row.id.subject.replace(0, recorded.name.size(), now->name);
            row.benchmark = now->label;
        }
        recorded.name = now->label;
    }
}

bool have_same_subject(const store::RecordedBenchmark& recorded, const settings::Definition& today) {
    const settings::Definition then(recorded.options);
    return then.all(option::run) == today.all(option::run) &&
           then.all(option::kernels) == today.all(option::kernels) &&
           then.all(option::variant) == today.all(option::variant);
}

// The recipe stands where the config's would.
settings::BenchmarkSpec recorded_spec(const store::RecordedBenchmark& benchmark,
                                      const settings::OptionSet& flags, const settings::Definition& today,
                                      const settings::OptionResolver& resolver) {
    const fs::path folder = fs::weakly_canonical(git::project_root(resolver.folder()) / benchmark.folder);
    // Filtered again, so that a file cannot bring in other options, such as --output.
    settings::OptionSet recipe{settings::Definition(benchmark.options).recipe().values()};
    if (!benchmark.is_whole) complete(recipe, benchmark.secrets, today);
    // Their digests only name a cached build, and they may be gone.
    std::erase_if(recipe[option::build_input],
                  [&](const std::string& path) { return !fs::exists(folder / path); });
    if (flags.has(option::run) || flags.has(option::variant)) {
        recipe.erase(option::set);
        recipe.erase(option::name);
    }
    settings::lay_over({settings::Definition(flags.values).recipe().values()}, recipe);
    recipe.take_in_secrets();

    settings::OptionSet options = resolver.options();
    const settings::Definition replaced = settings::Definition(options.values).recipe();
    for (const settings::Option* each : option::of_a_job) {
        if (replaced.has(*each)) options.erase(*each);
    }
    options.values.merge(recipe.values);
    return resolver.spec_from(options, flags.has(option::run) ? fs::current_path() : folder, benchmark.name);
}

settings::JobSpec recorded_job_with_flags(const store::Snapshot& snapshot,
                                          const settings::OptionResolver& resolver) {
    const settings::OptionSet& typed = resolver.typed();
    const settings::Definition today(resolver.options().values);
    const bool is_by_subject = resolver.names_a_subject() && snapshot.benchmarks.size() > 1;
    std::vector<std::string> names;
    for (const store::RecordedBenchmark& benchmark : snapshot.benchmarks) {
        if (!benchmark.name.empty()) names.push_back(benchmark.name);
    }
    resolver.reject_unknown_benchmarks(names);
    std::vector<settings::BenchmarkSpec> specs;
    for (const store::RecordedBenchmark& benchmark : snapshot.benchmarks) {
        if (!(is_by_subject ? have_same_subject(benchmark, today) : resolver.is_chosen(benchmark.name)))
            continue;
        settings::BenchmarkSpec& spec = specs.emplace_back(recorded_spec(benchmark, typed, today, resolver));
        // The same devices again, even where a better one has appeared. A harness picks its own.
        if (spec.rows.harness || typed.has(option::device)) continue;
        spec.devices.clear();
        for (const Row& row : snapshot.report.rows) {
            if (row.benchmark == benchmark.name) spec.devices.push_back(row.id.device);
        }
    }
    if (specs.empty())
        throw OptionError(option::baseline,
                          "it holds several benchmarks; say with --benchmark which this one replaces: {}",
                          join(names, ", "));
    return resolver.job_of(std::move(specs));
}

}  // namespace regress::baseline
