#include "workflows/job/runner_factory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "git/digest.hpp"
#include "measure/metrics.hpp"
#include "measure/suite_runner.hpp"
#include "measure/worker_runner.hpp"
#include "plan/variant_params.hpp"
#include "process/shell.hpp"
#include "results/units.hpp"
#include "util/errors.hpp"

namespace regress {
namespace {

// A variant at a revision runs in the `regress` of that revision.
constexpr const char* own_build =
    "cmake --preset default -DREGRESS_TESTS=OFF && cmake --build --preset default --target regress";
constexpr const char* own_product = "build/regress";

constexpr const char* output_placeholder = "output";
constexpr const char* filter_placeholder = "filter";

Placeholders placeholders_of(const Side& side, const BenchmarkId& id) {
    Placeholders values = side.values;
    for (const auto& [name, value] : id.params) values[name] = {value};
    values.try_emplace(device_placeholder, std::vector{id.device});
    return values;
}

Command with_program(Command command, const Params& copies) {
    if (const auto copy = copies.find(command.words.front()); copy != copies.end())
        command.words.front() = copy->second;
    return command;
}

bool measures(const Planned& planned, const char* metric) {
    return std::ranges::count(planned.metrics, metric, &Metric::name) > 0;
}

Counting counting_for(const Planned& planned) {
    if (measures(planned, metrics::cycles)) return Counting::cycles_too;
    return measures(planned, metrics::instructions) ? Counting::instructions : Counting::nothing;
}

}  // namespace

RunnerFactory::RunnerFactory(const Settings& settings, Sampler& sampler, Builder& builder)
    : settings_(&settings), sampler_(&sampler), builder_(&builder) {
    sampler.use(*settings.executor);
    sampler.lock_with([&builder] { return builder.lock_to_measure(); });
}

Benchmark RunnerFactory::benchmark(const Planned& planned, const std::vector<Side>& sides) {
    const auto ready = [&](const Side& side) { return side_runner(side, planned, site_of(side, planned)); };
    SideRunner a = ready(sides.front());
    SideRunner b = sides.size() > 1 ? ready(sides.back()) : SideRunner();
    Benchmark benchmark = benchmark_for(planned, b.runner ? std::vector{&a, &b} : std::vector{&a});
    benchmark.a = std::move(a);
    benchmark.b = std::move(b);
    return benchmark;
}

MetricSpec RunnerFactory::judged(MetricSpec spec, bool fast) const {
    spec.fast = fast;
    spec.threshold = settings_->threshold_for(spec.id, spec.metric, defaults::paired_threshold);
    spec.margin = settings_->margin_for(*spec.threshold);
    return spec;
}

SuiteIndex& RunnerFactory::index_of(const Planned& planned) {
    return indices_.try_emplace(&planned, ColumnChoice{settings_->metrics, settings_->better}).first->second;
}

Benchmark RunnerFactory::benchmark_for(const Planned& planned, const std::vector<SideRunner*>& sides) {
    Benchmark benchmark;
    // Two variants share a worker, whose luck cancels only within its pair.
    const bool fast = settings_->fast && !planned.is_variant() && sides.size() > 1;
    if (fast) {
        sampler_->keep_to_one_core();
        sampler_->note(
            "--fast assumed that B is A times a constant; a change of spread or a stall can mislead it.");
    }
    if (!settings_->harness) {
        for (const Metric& metric : planned.metrics)
            benchmark.specs.push_back(judged({planned.id, metric, metric.name}, fast));
        return benchmark;
    }
    for (SideRunner* side : sides) sampler_->try_out(*side);
    SuiteIndex& index = index_of(planned);
    std::tie(benchmark.specs, benchmark.unmeasured) = index.settle();
    // For a gate, a suite whose benchmarks have all been replaced is a result.
    if (!settings_->is_gate) SuiteIndex::require_any(benchmark.specs, benchmark.unmeasured);
    benchmark.want = [&index](std::vector<std::string> keys) { index.want(std::move(keys)); };

    // Gives it the command's name, device and parameters where they say something. False if it is not asked
    // for.
    const bool is_one_of_several = planned.subjects.size() == 1 && settings_->runs.size() > 1;
    const auto adopt = [&](BenchmarkId& id) {
        if (is_one_of_several || !settings_->name.empty()) id.subject = planned.id.subject + "/" + id.subject;
        if (planned.id.device != BenchmarkId().device) id.device = planned.id.device;
        id.params.insert(planned.id.params.begin(), planned.id.params.end());
        return !settings_->filter || settings_->filter->find(title_of(id));
    };
    std::vector<std::string> keys;
    for (MetricSpec& spec : std::exchange(benchmark.specs, {})) {
        if (adopt(spec.id)) keys.push_back(benchmark.specs.emplace_back(judged(std::move(spec), fast)).key);
    }
    for (Row& row : std::exchange(benchmark.unmeasured, {})) {
        if (adopt(row.id)) benchmark.unmeasured.push_back(std::move(row));
    }
    if (const auto& filter = settings_->filter; filter && keys.empty() &&
                                                overall_verdict(benchmark.unmeasured) != Verdict::failed &&
                                                (!settings_->is_gate || benchmark.unmeasured.empty()))
        throw NothingToMeasure(fmt::format(
            "--filter: '{}' matches no benchmark that every side has; leave it out to see their names",
            filter->text()));
    index.want(std::move(keys));
    return benchmark;
}

std::unique_ptr<Runner> RunnerFactory::suite_runner(RunSetup setup, const Side& side, const Planned& planned,
                                                    const BuildTree& site) {
    std::string line = subject_of(side, planned);
    Placeholders values = placeholders_of(side, planned.id);
    values.try_emplace(prefix_placeholder, std::vector{site.prefix.string()});
    const auto words = plain_words(fill_command(line, values));
    // pytest-benchmark prints only a table, which lacks the samples.
    const auto is_pytest = [](const std::string& word) {
        return word.ends_with("pytest") || word.ends_with("pytest-3");
    };
    if (words && std::ranges::any_of(*words, is_pytest) && line.find("--benchmark-json") == std::string::npos)
        line += " --benchmark-json={output}";

    SuiteSetup suite{.harness = settings_->harness.value_or("auto")};
    if (mentions(line, output_placeholder)) suite.output = builder_->scratch_folder() / "regress-results";
    values.try_emplace(output_placeholder, std::vector{suite.output.string()});
    const auto with_filter = [=, settings = &settings_of(side),
                              copies = side.programs](const std::string& pattern) {
        Placeholders all = values;
        all.try_emplace(filter_placeholder, std::vector{pattern});
        return with_program(run_command_at(site, line, all, *settings), copies);
    };
    setup.command = with_filter(".*");
    if (with_filter("other") != setup.command) suite.with_filter = with_filter;
    suite.takes_arguments = plain_words(fill_command(line, values)).has_value();
    return std::make_unique<SuiteRunner>(std::move(setup), std::move(suite), index_of(planned));
}

Build RunnerFactory::build_for(const Side& side, const Planned& planned) const {
    std::string line = value_for(side, settings_of(side).builds);
    if (line.empty() && side.is_private && planned.is_variant()) line = own_build;
    return {&settings_of(side), &side, line, placeholders_of(side, planned.id), planned.is_variant()};
}

std::string RunnerFactory::hint_if_missing(const Side& side) const {
    if (!side.is_private) return "; check its path, or PATH";
    return fmt::format(
        "; a private checkout holds only what git sees and {}, and $REGRESS_ROOT names your own",
        settings_->artifacts.empty() ? "--build makes" : "--artifact names");
}

Command RunnerFactory::command_of(const Side& side, const Planned& planned, const BuildTree& site) const {
    Command command =
        run_command_at(site, subject_of(side, planned), placeholders_of(side, planned.id), settings_of(side));
    if (!planned.is_variant()) return with_program(std::move(command), side.programs);
    command.words = {side.is_private ? site.tree / own_product : std::filesystem::path(own_program)};
    if (!side.programs.empty()) {
        command.words = {side.programs.begin()->second};
        command.environment.erase("REGRESS_MODULES");  // its own lie beside it
        if (std::filesystem::exists(own_libraries())) {
            std::string& path = command.environment["LD_LIBRARY_PATH"];
            path += (path.empty() ? "" : ":") + own_libraries().string();
        }
    }
    return command;
}

SideRunner RunnerFactory::side_runner(const Side& side, const Planned& planned, const BuildTree& site) {
    Sampling sampling = settings_->sampling;
    // A worker warms its GPU up by itself, and another worker would cost a second.
    if (planned.is_gpu_variant() && !settings_->recipe.contains("warmup")) sampling.warmups = 0;
    return {.runner = runner(side, planned, site), .sampling = sampling};
}

std::unique_ptr<Runner> RunnerFactory::runner(const Side& side, const Planned& planned,
                                              const BuildTree& site) {
    const Settings& own = settings_of(side);
    const std::string subject = subject_of(side, planned);
    RunSetup setup{
        .name =
            naming(planned.is_variant() ? "the worker for " + subject : fmt::format("'{}'", subject), side),
        .command = command_of(side, planned, site),
        .timeout = settings_->timeout,
        .measure_memory = measures(planned, metrics::rss),
        .counting = counting_for(planned),
        .hint_if_missing = hint_if_missing(side)};
    if (!own.prepares.empty())
        setup.prepare =
            run_command_at(site, value_for(side, own.prepares), placeholders_of(side, planned.id), own);

    if (planned.is_variant()) {
        if (side.is_private)
            setup.hint_if_missing = "; variants are part of regress, so only its own revisions have them";
        const VariantParams how(planned.id.params);
        const WorkerRequest request{planned.id.case_name,
                                    planned.id.device,
                                    how.devices,
                                    how.cold,
                                    measures(planned, metrics::device),
                                    {subject}};
        return std::make_unique<WorkerRunner>(std::move(setup), request, planned.metrics,
                                              planned.is_gpu_variant());
    }
    // A run that was cut short says nothing of the memory or the instructions that it would have taken.
    setup.timeout_is_a_sample =
        side.may_time_out && !setup.measure_memory && setup.counting == Counting::nothing;
    if (settings_->harness) return suite_runner(std::move(setup), side, planned, site);
    std::optional<Extraction> extraction;
    if (const auto& pattern = own.extract) extraction = {*pattern, seconds_in(own.unit).value_or(1)};
    return std::make_unique<CommandRunner>(std::move(setup), std::move(extraction),
                                           std::ranges::all_of(planned.metrics, metrics::is_count));
}

std::string RunnerFactory::digest_of(const Side& side, const Planned& planned, const BuildTree& site) const {
    if (site.digest.empty()) return "";
    Digest digest;
    digest.add(site.digest);
    for (const std::string& line : {subject_of(side, planned), value_for(side, settings_->prepares)})
        digest.add(fill_command(line, side.values));
    for (const auto& [name, value] : variables_for(*settings_, side.values)) digest.add(value);
    for (const auto& [name, value] : run_variables_for(*settings_, side.values)) digest.add(value);
    digest.add(fill_text(settings_->run_folder.native(), side.values));
    return digest.text();
}

}  // namespace regress
