#include "workflows/job/runner_factory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include <limits>
#include "git/repository.hpp"
#include "measure/suite_runner.hpp"
#include "measure/worker_runner.hpp"
#include "results/metrics.hpp"
#include "results/units.hpp"
#include "settings/specs.hpp"
#include "shell/placeholders.hpp"
#include "shell/words.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "workflows/job/build_runner.hpp"
#include "workflows/job/kernel_runner.hpp"
#include "workflows/job/missing_files.hpp"
#include "workflows/job/side_layouts.hpp"
#include "workflows/job/venue_runner.hpp"

namespace regress::job {
namespace {

constexpr const char* output_placeholder = "output";
constexpr const char* filter_placeholder = "filter";

process::Command with_program(process::Command command, const Params& copies) {
    if (const auto copy = copies.find(command.words.front()); copy != copies.end())
        command.words.front() = copy->second;
    return command;
}

shell::Placeholders run_placeholders(const plan::Side& side, const plan::Planned& planned) {
    shell::Placeholders values = build::placeholders_of(side, planned.id);
    if (!side.spec->server.command.empty())
        values.try_emplace(settings::port_placeholder, std::vector<std::string>{process::port_token});
    return values;
}

bool measures(const plan::Planned& planned, const char* metric) {
    return contains(planned.metrics, metric, &Metric::name);
}

process::Counting counting_for(const plan::Planned& planned) {
    if (measures(planned, metrics::cycles)) return process::Counting::cycles_too;
    return measures(planned, metrics::instructions) ? process::Counting::instructions
                                                    : process::Counting::nothing;
}

std::map<std::string, fs::path> files_to_size(const plan::Side& side, const plan::Planned& planned,
                                              const build::BuildTree& tree) {
    shell::Placeholders values = run_placeholders(side, planned);
    values.try_emplace(build::prefix_placeholder, std::vector{tree.prefix.string()});
    std::map<std::string, fs::path> files;
    for (const Metric& metric : planned.metrics) {
        if (metric.name.starts_with(metrics::size_prefix))
            files[metric.name] = shell::fill_text(metric.name.substr(metrics::size_prefix.size()), values);
    }
    return files;
}

KernelFiles kernel_files(const plan::Side& side, const plan::Planned& planned, const build::BuildTree& tree) {
    shell::Placeholders values = run_placeholders(side, planned);
    values.try_emplace(build::prefix_placeholder, std::vector{tree.prefix.string()});
    const std::string glob = plan::subject_of(side, planned);
    KernelFiles files{plan::naming(fmt::format("--kernels '{}'", glob), side),
                      tree.folder / side.spec->run_folder, shell::fill_text(glob, values)};
    if (side.is_private && side.spec->build.checks_isolation)
        files.own_folders = {tree.top, tree.prefix, tree.kept};
    return files;
}

std::unique_ptr<measure::Runner> worker_runner(measure::RunSetup setup, const plan::Side& side,
                                               const plan::Planned& planned) {
    const settings::VariantParams how(planned.id.params);
    const measure::WorkerRequest request{.case_name = planned.id.case_name,
                                         .device = planned.id.device,
                                         .devices = how.devices,
                                         .cold = how.cold,
                                         .device_time = measures(planned, metrics::device),
                                         .variants = {plan::subject_of(side, planned)}};
    return std::make_unique<measure::WorkerRunner>(std::move(setup), request, planned.metrics,
                                                   planned.is_slow_to_start);
}

std::unique_ptr<measure::Runner> command_runner(measure::RunSetup setup, const plan::Side& side,
                                                const plan::Planned& planned, const build::BuildTree& tree,
                                                bool checks_output, PrintedUnits& units) {
    // A few runs show whether the output is the same each time.
    constexpr std::size_t outputs_for_a_note = 3;
    if (!side.name.empty()) setup.outputs_to_digest = outputs_for_a_note;
    if (checks_output || (setup.server && !side.name.empty()))
        setup.outputs_to_digest = std::numeric_limits<std::size_t>::max();
    setup.failure_is_a_sample = measures(planned, metrics::failures);
    setup.sizes = files_to_size(side, planned, tree);
    for (const settings::ExtractSpec& each : side.spec->extracts) {
        if (!each.stop_after) continue;
        if (!setup.enough) setup.enough = {{}, *each.stop_after};
        setup.enough->patterns.push_back(each.pattern.text());
        // Into a pipe, Python would print its lines only when thousands of bytes have gathered.
        setup.command.environment.try_emplace("PYTHONUNBUFFERED", "1");
    }
    const auto extraction_for = [&](const settings::ExtractSpec& each) {
        const auto unit =
            units.try_emplace({each.metric, each.unit}, std::make_shared<measure::PrintedUnit>(each.unit));
        return measure::Extraction{each.metric, each.pattern, unit.first->second, each.take};
    };
    return std::make_unique<measure::CommandRunner>(std::move(setup),
                                                    transformed(side.spec->extracts, extraction_for),
                                                    std::ranges::all_of(planned.metrics, metrics::is_count));
}

}  // namespace

JobContext::JobContext(const settings::JobOptions& job, const measure::Sampling& sampling,
                       const measure::Budget& budget, Progress& progress)
    : options(&job), sampler(sampling, budget), builder(job, progress), padding(~job.seed) {
    sampler.use(*job.executor);
    sampler.advise_through(progress);
    sampler.lock_with([this] {
        return builder.cache_if_open() != nullptr ? builder.cache().lock_to_measure() : Descriptor();
    });
}

void JobContext::make_room_to_explain() {
    constexpr std::size_t least_runs = 32;
    if (options->max_runs || options->max_time || std::exchange(has_room_to_explain, true)) return;
    sampler.budget().make_room_for(
        {settings::defaults::runs_for_each_benchmark, 60.0 * settings::defaults::minutes, least_runs});
}

fs::path RunnerFactory::own_profile_of(const plan::Side& side) {
    if (!spec_->rows.explain || !spec_->uses(settings::profile_placeholder) ||
        spec_->params.contains(settings::profile_placeholder))
        return {};
    fs::path& file = own_profiles_[side.name + plan::full_version_of(side)];
    if (file.empty()) file = job_->builder.cache().scratch_folder() / "profile";
    return file;
}

measure::SuiteIndex& RunnerFactory::index_of(const plan::Planned& planned) {
    return indices_
        .try_emplace(&planned, ColumnChoice{spec_->rows.metrics, spec_->rows.better, spec_->rows.filter},
                     spec_->rows.pair)
        .first->second;
}

std::unique_ptr<measure::Runner> RunnerFactory::suite_runner(measure::RunSetup setup, const plan::Side& side,
                                                             const plan::Planned& planned,
                                                             const build::BuildTree& tree) {
    std::string line = plan::subject_of(side, planned);
    shell::Placeholders values = run_placeholders(side, planned);
    values.try_emplace(build::prefix_placeholder, std::vector{tree.prefix.string()});
    const auto words = shell::plain_words(shell::fill_command(line, values));
    if (words) line = measure::with_result_file(line, *words);
    measure::SuiteSetup suite{.harness = spec_->rows.harness.value_or("auto"), .side = side.index};
    if (shell::mentions(line, output_placeholder))
        suite.output =
            (side.spec->venue ? tree.prefix : job_->builder.cache().scratch_folder()) / "regress-results";
    if (suite.output.empty() && measure::SuiteDriver::exists_for(suite.harness))
        suite.driver.emplace(suite.harness, job_->builder.cache().scratch_folder());
    values.try_emplace(output_placeholder, std::vector{suite.output.string()});
    const auto with_filter = [=, this](const std::string& pattern) {
        shell::Placeholders all = values;
        all.try_emplace(filter_placeholder, std::vector{pattern});
        return isolated(with_program(build::run_command_at(tree, line, all, *side.spec), side.programs), side,
                        tree);
    };
    setup.command = with_filter(".*");
    if (with_filter("other") != setup.command) suite.with_filter = with_filter;
    suite.takes_arguments = shell::plain_words(shell::fill_command(line, values)).has_value();
    return std::make_unique<measure::SuiteRunner>(std::move(setup), std::move(suite), index_of(planned));
}

process::Command command_of(const plan::Side& side, const plan::Planned& planned,
                            const build::BuildTree& tree) {
    if (planned.kind == plan::Subject::own_variants)
        return with_program(program_command(*side.spec, run_placeholders(side, planned), tree),
                            side.programs);
    process::Command command = build::run_command_at(tree, plan::subject_of(side, planned),
                                                     run_placeholders(side, planned), *side.spec);
    if (!planned.is_variant()) return with_program(std::move(command), side.programs);
    command.words = {side.is_private ? tree.top / build::own_product : fs::path(process::own_program)};
    if (!side.programs.empty()) {
        command.words = {side.programs.begin()->second};
        command.environment.erase("REGRESS_MODULES");  // its own lie beside it
        if (fs::exists(process::own_libraries())) {
            std::string& path = command.environment["LD_LIBRARY_PATH"];
            path += (path.empty() ? "" : ":") + process::own_libraries().string();
        }
    }
    return command;
}

measure::SideRunner RunnerFactory::side_runner(const plan::Side& side, const plan::Planned& planned,
                                               const build::BuildTree& tree) {
    if (!planned.error.empty()) throw Failure(planned.error);
    if (!side.spec->venue) return runner_in(tree, side, planned);
    const BuiltVenue there = built_venue(side, planned, *job_->options->executor);
    job_->sampler.notes.add(there.note);
    measure::SideRunner runner = runner_in(there.tree, side, planned);
    runner.runner = venue_runner(std::move(runner.runner), *there.venue, spec_->cpus.has_value());
    return runner;
}

measure::SideRunner RunnerFactory::runner_in(const build::BuildTree& tree, const plan::Side& side,
                                             const plan::Planned& planned) {
    // A worker warms up by itself, and another one may cost seconds.
    const bool needs_warm_up = !planned.is_slow_to_start && !measures(planned, metrics::failures);
    const std::size_t warmups = spec_->warmups.value_or(needs_warm_up ? 1 : 0);
    const bool is_served = !side.spec->server.command.empty() && planned.kind != plan::Subject::build;
    // Each life of a server warms up by itself.
    const measure::Sampling sampling{.warmups = is_served ? std::min<std::size_t>(warmups, 1) : warmups,
                                     .cpus = spec_->cpus,
                                     .is_sliced = spec_->is_sliced,
                                     .could_be_sliced = spec_->could_be_sliced};
    const fs::path own_profile = own_profile_of(side);
    plan::Side as_run = side;
    if (!own_profile.empty()) as_run.values[settings::profile_placeholder] = {own_profile};
    std::unique_ptr<measure::Runner> plain = runner(as_run, planned, tree);
    return {.runner = is_served ? served(std::move(plain), side, planned, warmups) : std::move(plain),
            .number = side.index,
            .sampling = sampling,
            .cures = search_paths().size(),
            .layouts = layouts_of(side, planned, tree, *job_),
            .own_profile = own_profile,
            .slice_check = measure::SliceCheck(transformed(planned.metrics, &Metric::name))};
}

std::unique_ptr<measure::Runner> RunnerFactory::served(std::unique_ptr<measure::Runner> client,
                                                       const plan::Side& side, const plan::Planned& planned,
                                                       std::size_t warmups) {
    measure::ServerLife life{warmups, side.spec->server.runs};
    if (!life.runs) life.runs = measures(planned, metrics::failures) ? 1 : runs_in_a_life_;
    return std::make_unique<measure::ServedRunner>(std::move(client),
                                                   lives_.try_emplace(&planned, life).first->second);
}

process::Command RunnerFactory::isolated(process::Command command, const plan::Side& side,
                                         const build::BuildTree& tree) const {
    if (side.is_private) search_paths().apply(tree, command.environment);
    return command;
}

// The preparation and the server.
void RunnerFactory::add_helpers(measure::RunSetup& setup, const plan::Side& side,
                                const plan::Planned& planned, const build::BuildTree& tree) const {
    const settings::SideSpec& own = *side.spec;
    const auto command_for = [&](const std::string& line) {
        return isolated(build::run_command_at(tree, line, run_placeholders(side, planned), own), side, tree);
    };
    if (!own.prepare.empty()) setup.prepare = command_for(own.prepare);
    if (own.server.command.empty()) return;
    process::ServerSpec server{.command = command_for(own.server.command),
                               .ready_timeout = own.server.ready_timeout};
    if (!own.server.ready.empty()) server.ready = command_for(own.server.ready);
    setup.server = std::move(server);
}

measure::RunSetup RunnerFactory::setup_for(const plan::Side& side, const plan::Planned& planned,
                                           const build::BuildTree& tree) const {
    const std::string subject = plan::subject_of(side, planned);
    measure::RunSetup setup{
        .name = plan::naming(
            planned.is_variant() ? "the worker for " + subject : fmt::format("'{}'", subject), side),
        .command = isolated(command_of(side, planned, tree), side, tree),
        .timeout = spec_->timeout,
        .measure_memory = measures(planned, metrics::rss),
        .counting = counting_for(planned),
        .hint_for = side.spec->venue ? nullptr : hints_for(side, planned, tree),
        .checkout = tree.top,
        .project = git::project_root(side.spec->folder),
        .input = shell::fill_text(spec_->input.native(), run_placeholders(side, planned)),
        .accepted_exits = spec_->accepted_exits,
        .forbidden_output = spec_->forbidden_output};
    // A run that was cut short says nothing of the memory or the instructions that it would have taken.
    setup.timeout_is_a_sample = side.may_time_out && !planned.is_variant() && !setup.measure_memory &&
                                setup.counting == process::Counting::nothing;
    if (!setup.timeout && side.time_limit) {
        setup.timeout = side.time_limit;
        setup.timeout_is_a_sample = false;
    }
    add_helpers(setup, side, planned, tree);
    return setup;
}

std::unique_ptr<measure::Runner> RunnerFactory::runner(const plan::Side& side, const plan::Planned& planned,
                                                       const build::BuildTree& tree) {
    switch (planned.kind) {
        case plan::Subject::build: return build_runner(side, planned, job_->builder.cache());
        case plan::Subject::suite: return suite_runner(setup_for(side, planned, tree), side, planned, tree);
        case plan::Subject::kernels:
            return kernel_runner(kernel_files(side, planned, tree), index_of(planned));
        case plan::Subject::own_variants:
        case plan::Subject::compiled_in_variants:
            return worker_runner(setup_for(side, planned, tree), side, planned);
        case plan::Subject::command: break;
    }
    return command_runner(setup_for(side, planned, tree), side, planned, tree, spec_->rows.same_output,
                          printed_units_[&planned]);
}

process::Command program_command(const settings::SideSpec& side, const shell::Placeholders& values,
                                 const build::BuildTree& tree) {
    const bool needs_a_shell = !shell::plain_words(shell::fill_command(side.program, values));
    process::Command command =
        build::run_command_at(tree, needs_a_shell ? side.program + R"( "$@")" : side.program, values, side);
    if (needs_a_shell) command.words.emplace_back("sh");

    std::string& path = command.environment["PYTHONPATH"];
    path += (path.empty() ? "" : ":") + process::shared_file("python").string();
    return command;
}

}  // namespace regress::job
