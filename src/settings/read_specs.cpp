#include "settings/read_specs.hpp"

#include "git/patches.hpp"
#include "results/kernel_metrics.hpp"
#include "results/metrics.hpp"
#include "settings/combinations.hpp"
#include "settings/read_extracts.hpp"
#include "settings/read_venues.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

using ValuesByName = std::map<std::string, std::vector<std::string>>;

ValuesByName read_assignments(const OptionSet& options, const Option& option, std::string_view example) {
    ValuesByName assigned;
    for (const std::string& text : options.all(option)) {
        const std::size_t equals = text.find('=');
        if (equals == std::string::npos || !is_identifier(text.substr(0, equals)))
            throw OptionError(option, "'{}' does not start with a name and '='; write it like {}", text,
                              example);
        assigned[text.substr(0, equals)].push_back(text.substr(equals + 1));
    }
    return assigned;
}

Environment read_variables(const OptionSet& options, const Option& option) {
    Environment variables;
    for (const auto& [name, values] : read_assignments(options, option, "OMP_NUM_THREADS=4"))
        variables[name] = values.back();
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

ValuesByName read_params(const OptionSet& options) {
    ValuesByName params;
    for (const auto& [name, lists] : read_assignments(options, option::param, "size=10,100")) {
        if (name == "prefix")
            throw OptionError(option::param,
                              "{{prefix}} already names a side's private folder; choose another name");
        for (const std::string& list : lists) append(params[name], split_values(list));
    }
    return params;
}

// For names that are no identifiers. A value may be a URL with '=' in it, unless a name may have that too.
ValuesByName read_named(const OptionSet& options, const Option& option, std::string_view example) {
    ValuesByName named;
    for (const std::string& text : options.all(option)) {
        const std::size_t equals = option == option::submodule ? text.rfind('=') : text.find('=');
        const std::size_t value = text.find_first_not_of('=', equals);
        if (equals == 0 || value == std::string::npos)
            throw OptionError(option, "'{}' is not of the form {}; write it like {}", text, option.value_name,
                              example);
        named[text.substr(0, equals)].push_back(text.substr(value));
    }
    return named;
}

Params read_repositories(const OptionSet& options, const Option& option, std::string_view example) {
    Params repositories;
    for (const auto& [name, values] : read_named(options, option, example)) {
        require_at_most(1, values, Place::of_option(option.name, name));
        repositories[name] = values.front();
    }
    return repositories;
}

// All but the command, which may differ by side.
BuildSpec read_build_spec(const OptionSet& options, const fs::path& folder) {
    BuildSpec build{.artifacts = options.all(option::artifact)};
    build.checkouts = options.get(option::checkouts).value_or(0);
    build.timeout = options.get(option::build_timeout);
    build.records_links = options.get(option::layouts) != std::size_t{0};
    for (const std::string& pattern : build.artifacts) {
        if (pattern.starts_with('/'))
            throw OptionError(option::artifact,
                              "'{}' is absolute; give it from the folder where the build starts", pattern);
    }
    for (const std::string& path : options.all(option::build_input)) {
        if (!fs::exists(build.inputs.emplace_back(folder / path)))
            throw OptionError(option::build_input,
                              "'{}' does not exist; name a file or folder that the build reads", path);
    }
    build.setup = options.text(option::setup);
    build.setup_inputs = options.all(option::setup_input);
    for (const std::string& pattern : build.setup_inputs) {
        if (pattern.starts_with('/'))
            throw OptionError(option::setup_input,
                              "'{}' is absolute; give it from the folder where the build starts", pattern);
    }
    for (const std::string& path : options.all(option::patch)) {
        if (!fs::is_regular_file(build.patches.emplace_back(fs::absolute(path))))
            throw OptionError(option::patch,
                              "'{}' is no file; name one that git diff or git format-patch wrote", path);
        git::require_patch(build.patches.back());
    }
    constexpr std::size_t most_checkouts = 64;
    if (build.checkouts > most_checkouts)
        throw OptionError(option::checkouts, "{} is over {}; three or four are enough", build.checkouts,
                          most_checkouts);
    return build;
}

std::vector<std::string> read_forbidden_output(const OptionSet& options) {
    std::vector<std::string> patterns = options.all(option::fail_on);
    for (const std::string& text : patterns) {
        if (Regex(text, option::fail_on).is_in(""))
            throw OptionError(
                option::fail_on,
                "'{}' matches even an empty line; give the words of a failure, like 'ERROR|NaN'", text);
    }
    return patterns;
}

Option option_of_commands(const OptionSet& options) {
    return options.has(option::kernels) ? option::kernels : option::run;
}

// What is the same on both sides.
SideSpec read_shared_side(const OptionSet& options, const fs::path& folder) {
    SideSpec side{.folder = folder,
                  .run_folder = options.text(option::folder),
                  .commands = options.all(option_of_commands(options))};
    side.environment = read_variables(options, option::env);
    side.run_environment = read_variables(options, option::run_env);
    side.build = read_build_spec(options, folder);
    side.build.checks_isolation = !options.has(option::no_isolation_check);
    side.server.runs = options.get(option::server_runs);
    side.server.ready = options.text(option::ready);
    side.server.ready_timeout = options.get(option::ready_timeout).value_or(defaults::ready_seconds);
    side.extracts = read_extracts(options);
    return side;
}

// An option given twice names A, then B. Given once it serves both, except --rev, which is then A's alone.
void read_sides(const OptionSet& options, std::size_t count, const fs::path& folder, BenchmarkSpec& spec) {
    spec.sides.assign(count, read_shared_side(options, folder));
    const auto share_out = [&](const std::vector<std::string>& values, const Place& place, auto member_of) {
        require_at_most(count, values, place);
        if (values.empty()) return false;
        member_of(spec.sides.back()) = values.back();
        member_of(spec.sides.front()) = values.front();
        return values.size() > 1;
    };
    SideDifferences& differ = spec.differences;
    differ.revision = options.has(option::rev);
    if (!share_out(options.all(option::rev), option::rev, std::mem_fn(&SideSpec::revision)) && count > 1)
        spec.sides.back().revision.clear();
    differ.build = share_out(options.all(option::build), option::build,
                             [](SideSpec& side) -> std::string& { return side.build.command; });
    differ.program =
        share_out(options.all(option::program), option::program, std::mem_fn(&SideSpec::program));
    differ.prepare =
        share_out(options.all(option::prepare), option::prepare, std::mem_fn(&SideSpec::prepare));
    differ.server = share_out(options.all(option::server), option::server,
                              [](SideSpec& side) -> std::string& { return side.server.command; });
    for (const auto& each : read_named(options, option::submodule, "third_party/fmt=9.1.0")) {
        share_out(each.second, Place::of_option(option::submodule.name, each.first),
                  [&](SideSpec& side) -> std::string& { return side.submodules[each.first]; });
    }
    // A bisect's two are its ends.
    if (count > 1)
        differ.packages =
            share_out(options.all(option::packages), option::packages, std::mem_fn(&SideSpec::packages));
    for (const auto& each : read_named(options, option::release, "pandas=2.2.0")) {
        differ.packages |=
            share_out(each.second, Place::of_option(option::release.name, each.first),
                      [&](SideSpec& side) -> std::string& { return side.releases[each.first]; });
    }
    for (const auto& each : read_assignments(options, option::set, "cat=pinned")) {
        if (each.second.size() > count)
            throw OptionError(option::set, "'{}={}' is one too many; give a switch {}", each.first,
                              each.second[count], count == 1 ? "once" : "once, or twice for A and B");
        differ.switches |= share_out(each.second, option::set, [&](SideSpec& side) -> std::string& {
            return side.switches[each.first];
        });
    }
    if (count == 1) return;
    differ.command = share_out(options.all(option_of_commands(options)), option_of_commands(options),
                               [](SideSpec& side) -> std::string& {
                                   side.commands.resize(1);
                                   return side.commands.front();
                               });
}

void require_usable_server(const OptionSet& options, const BenchmarkSpec& spec) {
    if (options.has(option::server) && !options.has(option::ready) &&
        (!spec.uses(port_placeholder) || spec.params.contains(port_placeholder)))
        throw OptionError(option::server,
                          "nothing tells when '{}' is ready; let it listen on {{port}}, or give --ready",
                          options.text(option::server));
}

// Kernels are a suite that is never run, so nothing that shapes a run applies.
void read_kernels(BenchmarkSpec& spec) {
    spec.rows.harness = option::kernels.name;
    if (spec.rows.metrics.empty()) spec.rows.metrics = {kernel_metrics::scratch, kernel_metrics::occupancy};
    spec.rows.layouts = 0;
    spec.warmups = 0;
    spec.cpus.emplace();
    spec.checks_isolation = false;
    for (SideSpec& side : spec.sides) side.build.records_links = false;
}

// An option that rules slices out, if there is one.
std::optional<Option> obstacle_to_slices(const OptionSet& options) {
    using namespace option;
    if (const auto rival = rival_of(sliced, options)) return rival;
    if (is_on_slurm(options)) return executor;
    const std::vector<std::string> devices = options.all(device);
    if (std::ranges::any_of(devices, [](const std::string& each) { return each != host_device; }))
        return device;
    const auto is_no_time = [](const std::string& each) {
        return metrics::is_from(
            {metrics::Source::counter, metrics::Source::clean_build, metrics::Source::exit_status}, each);
    };
    return std::ranges::any_of(options.all(metric), is_no_time) ? std::optional<Option>(metric)
                                                                : std::nullopt;
}

void read_slicing(const OptionSet& options, BenchmarkSpec& spec) {
    const std::optional<Option> obstacle = obstacle_to_slices(options);
    spec.is_sliced = options.has(option::sliced);
    const auto is_a_time = [](const std::string& metric) {
        return metric == metrics::wall || metric == metrics::cpu;
    };
    spec.could_be_sliced = std::ranges::all_of(options.all(option::metric), is_a_time) && !spec.is_sliced &&
                           !obstacle && !spec.rows.harness && !options.has(option::extract);
    if (spec.is_sliced && obstacle)
        throw OptionError(option::sliced,
                          " and --{} do not mix; slices are for timing plain commands on this machine's CPU",
                          obstacle->name);
}

}  // namespace

void require_at_most(std::size_t sides, const std::vector<std::string>& values, const Place& place) {
    if (values.size() <= sides) return;
    throw OptionError(place, "'{}' is one too many; give it {}", values[sides],
                      sides == 1 ? "once" : "once for both sides, or twice for A and B");
}

bool is_on_slurm(const OptionSet& options) {
    return options.has(option::executor) ? options.choice(option::executor) == "slurm"
                                         : options.has(option::slurm);
}

std::uint64_t read_cache_limit(const OptionSet& options) {
    if (const auto limit = options.get(option::cache_limit)) return *limit;
    const std::string limit = own_variable("REGRESS_CACHE_LIMIT");
    return limit.empty() ? defaults::cache_gibibytes << 30U : parse_size(limit, "REGRESS_CACHE_LIMIT");
}

JobOptions read_job_options(const OptionSet& options) {
    const double alpha = options.get(option::alpha).value_or(defaults::alpha);
    if (alpha < 1e-12 || alpha > 0.5)
        throw OptionError(option::alpha,
                          "'{}' will not do; give a chance above 0 and up to 0.5, such as 0.01",
                          options.text(option::alpha));
    return {.folder = fs::current_path(),
            .platform = options.text(option::platform),
            .alpha = alpha,
            .seed = options.get(option::seed).value_or(0),
            .samples = options.get(option::runs),
            .max_runs = options.get(option::max_runs),
            .max_time = options.get(option::max_time),
            .cache_limit = read_cache_limit(options)};
}

RowSpec read_row_spec(const OptionSet& options) {
    RowSpec rows{.metrics = options.all(option::metric), .fast = options.has(option::fast)};
    rows.filter = options.get(option::filter);
    rows.threshold = Threshold::parse(options.all(option::threshold), option::threshold);
    if (const std::vector<std::string> patterns = options.all(option::pair); !patterns.empty()) {
        if (patterns.size() != 2)
            throw OptionError(option::pair, " is given {}; give it twice, for A and then for B",
                              count_of(patterns.size(), "time"));
        const Regex of_a(patterns[0], option::pair);
        const Regex of_b(patterns[1], option::pair);
        rows.pair = {of_a, of_b};
    }
    rows.margin = options.get(option::margin);
    rows.precision = options.get(option::precision).value_or(0);
    rows.layouts = options.get(option::layouts);
    if (rows.layouts == std::size_t{1})
        throw OptionError(option::layouts, "1 is too few to judge by; give {} or so, or 0 for none", 24);
    if (rows.layouts > 0U && rows.precision > 0)
        throw OptionError(option::precision,
                          " cannot be reached with a fixed number of layouts; leave --layouts out");
    if (options.has(option::better)) rows.better = better_named(options.choice(option::better));
    if (options.has(option::read)) rows.harness = options.choice(option::read);
    rows.explain = options.has(option::explain) || options.has(option::hunks);
    rows.timing_loop = options.get(option::timing_loop);
    rows.same_output = options.has(option::same_output);
    for (const std::string& text : options.all(option::limit))
        rows.limits.push_back(Limit::parse(text, option::limit));
    return rows;
}

BenchmarkSpec read_benchmark_spec(const OptionSet& options, std::size_t sides, const fs::path& folder) {
    if (!options.has_a_subject())
        throw UsageError("nothing to measure; give --run COMMAND or --variant NAME");
    require_compatible(options);
    BenchmarkSpec spec{.definition = Definition(options.values), .lines = options.lines};
    spec.name = options.text(option::name);
    spec.variants = options.all(option::variant);
    if (options.has(option::program) && spec.variants.empty())
        spec.definition.set(option::variant, spec.variants = {"*"});
    spec.tag = options.choice(option::tag);
    spec.params = read_params(options);
    spec.devices = options.all(option::device);
    spec.skips_absent_devices = options.lines.has(option::device) && !options.has(option::require_devices);
    spec.rows = read_row_spec(options);
    read_sides(options, sides, folder, spec);
    require_usable_server(options, spec);
    spec.checks_isolation = !options.has(option::no_isolation_check);
    spec.timeout = options.get(option::timeout);
    spec.warmups = options.get(option::warmup);
    spec.input = options.text(option::input);
    for (const std::string& text : options.all(option::accept_exit)) {
        constexpr std::uint64_t highest_code = 255;
        const std::uint64_t code = parse_count(text, option::accept_exit, 0);
        if (code > highest_code)
            throw OptionError(option::accept_exit, "{} is no exit code; give one up to {}", code,
                              highest_code);
        spec.accepted_exits.insert(static_cast<int>(code));
    }
    spec.forbidden_output = read_forbidden_output(options);
    // Which CPUs a node has, only the node can tell.
    if (options.has(option::cpus))
        spec.cpus = (is_on_slurm(options) || compares_venues(options)
                         ? process::parse_cpus_elsewhere
                         : process::parse_cpus)(options.text(option::cpus), option::cpus);
    if (options.has(option::at_once) && spec.cpus.value_or(process::allowed_cpus()).size() < 2)
        throw OptionError(option::at_once,
                          "there is only one CPU to run on; leave it out, or give --cpus two");
    if (options.has(option::kernels)) read_kernels(spec);
    read_slicing(options, spec);
    if (compares_venues(options)) read_venues(options, spec);
    if (spec.rows.pair && (!spec.rows.harness || sides < 2))
        throw OptionError(option::pair,
                          " is for a suite's benchmarks; give --read auto or a result file, and no baseline");
    return spec;
}

BisectOptions read_bisect_options(const OptionSet& options) {
    require_compatible(options);
    if (!options.has(option::good) && !options.has(option::over) && !options.has(option::switches) &&
        !options.has(option::packages))
        throw OptionError(option::good,
                          " is missing; name a revision from before the change, like --good v1.4, or give "
                          "--packages, --over or --switch");
    const std::vector<std::string> ends = options.all(option::packages);
    if (ends.size() != 2 && !ends.empty())
        throw OptionError(option::packages, " is given {}; give it twice, for before the change and after it",
                          count_of(ends.size(), "time"));
    return {.good = options.text(option::good),
            .bad = options.has(option::bad) ? options.text(option::bad) : "HEAD",
            .paths = options.all(option::paths),
            .first_parent = options.has(option::first_parent),
            .values = options.all(option::over),
            .switches = options.all(option::switches),
            .packages = ends,
            .sources = read_repositories(options, option::source, "pandas=../pandas"),
            .pins = read_repositories(options, option::pin, "cmake/llvm-hash.txt=../llvm-project"),
            .skips = options.all(option::skip),
            .hunks = options.has(option::hunks),
            .stops_at_first = options.has(option::first_only),
            .is_thorough = options.has(option::thorough),
            .guesses = !options.has(option::no_guess) && !options.has(option::paths),
            .fresh = options.has(option::fresh),
            .seed_is_given = options.has(option::seed)};
}

}  // namespace regress::settings
