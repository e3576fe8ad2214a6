#include "workflows/baseline/recorded_job.hpp"

#include "git/repository.hpp"
#include "process/secrets.hpp"
#include "settings/recorded_options.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

// The recording's own options stand where the config's would.
BenchmarkSpec spec_for(const RecordedBenchmark& benchmark, const OptionSet& flags,
                       const OptionResolver& resolver) {
    OptionSet options = resolver.options();
    for (const auto& [name, values] : options_to_record(options.values)) {
        options.values.erase(name);
        options.lines.erase(name);
    }
    options.values.merge(with_recorded(flags, benchmark.options));
    const fs::path recorded_folder = fs::weakly_canonical(project_root(resolver.folder()) / benchmark.folder);
    return resolver.spec_from(options, flags.has(option::run) ? fs::current_path() : recorded_folder,
                              benchmark.name);
}

}  // namespace

std::vector<BenchmarkSpec> recorded_specs(const Snapshot& snapshot, const OptionResolver& resolver) {
    // Secrets are never recorded, so the old code gets today's.
    OptionSet secrets;
    for (const Option& each : {option::env, option::run_env}) {
        for (const std::string& text : resolver.options().all(each)) {
            if (assigns_a_secret(text)) secrets[each].push_back(text);
        }
    }
    std::vector<BenchmarkSpec> specs;
    for (RecordedBenchmark benchmark : snapshot.benchmarks) {
        // Their digests only name a cached build, and they may be gone.
        std::erase_if(benchmark.options[std::string(option::build_input.name)], [&](const std::string& path) {
            return !fs::exists(project_root(resolver.folder()) / benchmark.folder / path);
        });
        specs.push_back(spec_for(benchmark, secrets, resolver));
    }
    return specs;
}

JobSpec recorded_job_with_flags(const Snapshot& snapshot, const OptionResolver& resolver) {
    const OptionSet& typed = resolver.typed();
    const bool is_by_subject = resolver.names_a_subject() && snapshot.benchmarks.size() > 1;
    std::vector<std::string> names;
    for (const RecordedBenchmark& benchmark : snapshot.benchmarks) {
        if (!benchmark.name.empty()) names.push_back(benchmark.name);
    }
    resolver.reject_unknown_benchmarks(names);
    std::vector<BenchmarkSpec> specs;
    for (const RecordedBenchmark& benchmark : snapshot.benchmarks) {
        if (!(is_by_subject ? have_same_subject({benchmark.options}, typed)
                            : resolver.is_chosen(benchmark.name)))
            continue;
        BenchmarkSpec& spec = specs.emplace_back(spec_for(benchmark, typed, resolver));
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

}  // namespace regress
