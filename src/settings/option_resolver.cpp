#include "settings/option_resolver.hpp"

#include <algorithm>
#include <random>

#include "git/repository.hpp"
#include "results/metrics.hpp"
#include "settings/combinations.hpp"
#include "settings/read_specs.hpp"
#include "settings/specs.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"

namespace regress::settings {

namespace {

// Sizes and the time of a build need no command of the user's.
void supply_idle_command(OptionSet& options) {
    const std::vector<std::string> names = options.all(option::metric);
    const auto needs_no_run = [](const std::string& metric) {
        return metrics::is_from({metrics::Source::clean_build, metrics::Source::file}, metric);
    };
    if (options.has_a_subject() || names.empty() || !std::ranges::all_of(names, needs_no_run)) return;
    options[option::run] = {idle_command};

    if (!options.has(option::name))
        options[option::name] = {options.has(option::build) ? "the build" : "files"};
}

// It has 32 bits, which every reader of JSON keeps exactly.
std::uint64_t drawn_seed() {
    const std::string fixed = own_variable("REGRESS_SEED");
    return fixed.empty() ? std::random_device()() : parse_count(fixed, "REGRESS_SEED", 0);
}

}  // namespace

OptionResolver::OptionResolver(CommandLine typed, const MakeExecutor& make_executor)
    : typed_(std::move(typed)), folder_(fs::current_path()), drawn_seed_(drawn_seed()) {
    typed_.take_in_secrets();
    const fs::path root = git::project_root(folder_);
    const bool is_named = typed_.has(option::config);

    const auto file =
        is_named ? std::optional<fs::path>(typed_.text(option::config)) : find_config(folder_, root);
    if (file && !typed_.has(option::no_config)) {
        constexpr std::size_t most_bytes = 20'000'000;
        config_ =
            parse_config(read_file(*file, most_bytes), is_named ? *file : file->lexically_proximate(folder_));
        const fs::path home = fs::canonical(fs::absolute(*file).parent_path());
        if (file->filename() == config_name &&
            (lies_in(home, root) || git::project_root(home) != home || fs::exists(home / ".git")))
            folder_ = home;
    }
    if (folder_ != fs::current_path() && typed_.has(option::build_input)) {
        for (std::string& path : typed_[option::build_input])
            path = fs::absolute(path).lexically_proximate(folder_);
    }
    options_ = layered(nullptr);
    options_.lines.blame([&] { executor_ = make_executor(options_); });
}

void OptionResolver::assume(const Option& option, const std::string& value) {
    typed_[option] = {value};
    options_ = layered(nullptr);
}

void OptionResolver::lay(OptionSet table, OptionSet& lower) const {
    if (table.has(option::inconclusive))
        table[option::strict].assign(table.text(option::inconclusive) == "fail" ? 1 : 0, "true");
    std::erase_if(table.values, [&](const auto& each) { return !typed_.known.contains(each.first); });
    for (const Option* each : option::of_a_job) {
        // A baseline is a name, unless it has a slash.
        const bool is_path = each->traits.is_path ||
                             (each == &option::baseline && table.text(*each).find('/') != std::string::npos);
        if (!is_path || !table.has(*each) || folder_ == fs::current_path()) continue;
        for (std::string& text : table[*each]) text = text == "-" ? text : (folder_ / text).string();
    }

    lay_over(table, lower);
}

OptionSet OptionResolver::layered(const ConfigTable* benchmark) const {
    OptionSet all;
    if (config_) {
        lay(config_->top, all);
        if (config_->commands.contains(typed_.command)) lay(config_->commands.at(typed_.command), all);
    }
    if (benchmark != nullptr || typed_.has_a_subject()) all.erase(option::name);
    if (benchmark != nullptr) {
        lay(*benchmark, all);
        all.lines.of_benchmark = benchmark->lines.of_benchmark;
    }
    lay_over(typed_, all);
    return all;
}

JobOptions OptionResolver::job_options() const {
    JobOptions job;
    options_.lines.blame([&] { job = read_job_options(options_); });
    job.executor = &executor();
    job.runs_each_once = is_gate();
    if (!options_.has(option::seed)) job.seed = drawn_seed_;
    return job;
}

void OptionResolver::add_row_rules(RowSpec& rows, double usual_threshold) const {
    // A gate runs on every change, so it also asks that the interval clear what code layout alone can do.
    rows.default_margin = is_gate() ? defaults::gate_margin : 0;
    if (config_ && !typed_.has(option::threshold)) rows.thresholds = config_->thresholds;
    const double threshold = rows.threshold.share.value_or(usual_threshold);
    if (rows.margin > threshold && rows.thresholds.empty())
        throw OptionError(option::margin, "{} is above the threshold of {}; lower it, or raise the threshold",
                          format_percent(rows.margin.value_or(0)), format_percent(threshold));
}

RowSpec OptionResolver::row_spec() const {
    RowSpec rows;
    options_.lines.blame(
        [&] { add_row_rules(rows = read_row_spec(options_), defaults::unpaired_threshold); });
    return rows;
}

BenchmarkSpec OptionResolver::spec_from(OptionSet options, const fs::path& folder,
                                        const std::string& label) const {
    const bool is_paired = (typed_.command == "compare" || typed_.command == "explain" || is_gate()) &&
                           !options.has(option::baseline);
    const bool has_revisions =
        options.has(option::rev) || options.has(option::good) || (is_gate() && is_paired);
    // Without a revision, a variant is the one in this program, whatever the project builds.
    if (options.has(option::variant) && !options.has(option::program) && !has_revisions &&
        options.lines.has(option::build))
        options.erase(option::build);
    for (const Option& each :
         std::array<Option, 3>{option::artifact, option::build_input, option::checkouts}) {
        if (options.lines.has(each) && !options.has(option::build) &&
            (!config_ || config_->top.has(option::build)))
            options.erase(each);
    }
    const bool measures_alone = typed_.command == "run" || typed_.command == "record";
    if (options.lines.has(option::name) && (options.has(option::variant) || options.has(option::program) ||
                                            (measures_alone && options.all(option::run).size() > 1)))
        options.erase(option::name);

    supply_idle_command(options);
    BenchmarkSpec spec;
    options.lines.blame([&] {
        spec = read_benchmark_spec(options, is_paired ? 2 : 1, folder);
        add_row_rules(spec.rows, options.has(option::baseline) ? defaults::unpaired_threshold
                                                               : defaults::paired_threshold);
    });
    spec.label = label;
    return spec;
}

JobSpec OptionResolver::job_of(std::vector<BenchmarkSpec> benchmarks) const {
    require_use_of(typed_, transformed(benchmarks, &BenchmarkSpec::definition));
    JobOptions options = job_options();
    options.folder = benchmarks.front().sides.front().folder;
    return {std::move(options), std::move(benchmarks)};
}

bool OptionResolver::names_a_subject() const {
    return typed_.has_a_subject() && !typed_.has(option::only_benchmark);
}

bool OptionResolver::follows_config() const {
    return config_ && !config_->benchmarks.empty() && !names_a_subject();
}

bool OptionResolver::is_chosen(const std::string& name) const {
    return !typed_.has(option::only_benchmark) || contains(typed_.all(option::only_benchmark), name);
}

void OptionResolver::reject_unknown_benchmarks(const std::vector<std::string>& known) const {
    for (const std::string& name : typed_.all(option::only_benchmark)) {
        if (!contains(known, name))
            throw OptionError(
                option::only_benchmark, "unknown benchmark '{}'; {}", name,
                suggest(name, known, "it chooses among the [[benchmark]] entries of a regress.toml"));
    }
}

std::vector<BenchmarkSpec> OptionResolver::specs_from(const OptionSet& options, const fs::path& folder,
                                                      const std::string& label) const {
    std::vector<OptionSet> pairs{options};
    if ((typed_.command == "compare" || typed_.command == "explain") && !options.has(option::baseline))
        options.lines.blame([&] { pairs = each_against_the_first(options); });
    std::vector<BenchmarkSpec> specs =
        transformed(pairs, [&](const OptionSet& each) { return spec_from(each, folder, label); });
    for (std::size_t place = 0; place < specs.size(); ++place) specs[place].side_of_b = place + 1;
    return specs;
}

std::vector<BenchmarkSpec> OptionResolver::from_flags() const {
    reject_unknown_benchmarks({});
    OptionSet options = options_;
    if (options.lines.has(option::run) || options.lines.has(option::variant) ||
        options.lines.has(option::program) || options.lines.has(option::kernels) ||
        options.lines.has(option::folder))
        return specs_from(options, folder_, "");
    if (!options.lines.has(option::build)) return specs_from(options, fs::current_path(), "");
    // The config's build starts in its own folder, and the typed command where the user stands.
    if (folder_ != fs::current_path())
        options[option::folder] = {fs::current_path().lexically_relative(folder_) /
                                   options_.text(option::folder)};
    return specs_from(options, folder_, "");
}

// A parameter that is meant for all benchmarks need not be of use to each.
void OptionResolver::drop_unused_params(std::vector<BenchmarkSpec>& benchmarks) const {
    const auto is_used_by = [](const BenchmarkSpec& spec, const std::string& name) {
        return spec.uses(name) || (!spec.variants.empty() && VariantParams::has(name));
    };
    const auto is_shared = [&](const std::string& name) {
        const auto sets_it = [&](const std::string& text) { return text.starts_with(name + "="); };
        return (config_ && std::ranges::any_of(config_->top.all(option::param), sets_it)) ||
               std::ranges::any_of(benchmarks,
                                   [&](const BenchmarkSpec& other) { return is_used_by(other, name); });
    };
    for (BenchmarkSpec& spec : benchmarks) {
        for (const auto& [name, values] : std::map(spec.params)) {
            if (is_used_by(spec, name) || !is_shared(name)) continue;
            spec.params.erase(name);
            std::vector<std::string> kept = spec.definition.all(option::param);
            drop_assignments({name}, kept);
            spec.definition.set(option::param, kept);
        }
    }
}

JobSpec OptionResolver::job() const {
    std::vector<BenchmarkSpec> benchmarks;
    if (follows_config() && config_) {
        for (const ConfigTable& benchmark : config_->benchmarks) {
            if (is_chosen(benchmark.name))
                append(benchmarks, specs_from(layered(&benchmark), folder_, benchmark.name));
        }
        reject_unknown_benchmarks(names_of(config_->benchmarks));
        if (typed_.has(option::name) && std::ranges::count(benchmarks, 1, &BenchmarkSpec::side_of_b) > 1)
            throw OptionError(
                option::name,
                " cannot serve several benchmarks; choose one of the config's with --benchmark");
    } else {
        benchmarks = from_flags();
    }
    drop_unused_params(benchmarks);
    return job_of(std::move(benchmarks));
}

OptionResolver::OptionResolver(CommandLine typed, Config config, fs::path folder)
    : typed_(std::move(typed)),
      config_(std::move(config)),
      folder_(std::move(folder)),
      options_(layered(nullptr)) {}

OptionResolver OptionResolver::under(Config other, fs::path folder) const {
    // Their digests only name a cached build, and they may be gone.
    const auto is_gone = [&](const std::string& path) { return !fs::exists(folder / path); };
    const auto drop_gone = [&](ConfigTable& table) {
        if (table.has(option::build_input)) std::erase_if(table[option::build_input], is_gone);
    };
    drop_gone(other.top);
    std::ranges::for_each(other.benchmarks, drop_gone);
    return {typed_, std::move(other), std::move(folder)};
}

std::vector<std::pair<std::string, std::optional<BenchmarkSpec>>> OptionResolver::benchmarks_if_usable()
    const {
    std::vector<BenchmarkSpec> usable;
    std::vector<std::pair<std::string, std::optional<BenchmarkSpec>>> all;
    const auto add = [&](const std::string& label, const auto& resolve) {
        try {
            usable.push_back(resolve());
        } catch (const UsageError&) {
            all.emplace_back(label, std::nullopt);
        }
    };
    if (!follows_config() && options_.has_a_subject()) add("", [&] { return from_flags().front(); });
    for (const ConfigTable& each :
         follows_config() && config_ ? config_->benchmarks : std::vector<ConfigTable>()) {
        if (is_chosen(each.name))
            add(each.name, [&] { return spec_from(layered(&each), folder_, each.name); });
    }
    drop_unused_params(usable);
    for (const BenchmarkSpec& spec : usable) all.emplace_back(spec.label, spec);
    return all;
}

}  // namespace regress::settings
