#include "workflows/baseline/record.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via.hpp"
#include "results/note_kinds.hpp"
#include "util/strings.hpp"
#include "workflows/history/history.hpp"
#include "workflows/job/job.hpp"

namespace regress::cli {
namespace {

Note how_to_run_again(const baseline::NewBaseline& recorded) {
    if (!recorded.programs.empty()) return note::executable_kept();
    return recorded.snapshot.revision.empty() ? note::numbers_only()
                                              : note::revision_kept(short_id(recorded.snapshot.revision));
}

std::vector<Row> rows_on(const store::Baselines& baselines, const std::string& name,
                         const std::string& platform) {
    if (!fs::exists(baselines.path_of(name))) return {};
    for (store::Snapshot& snapshot : baselines.load(name).snapshots) {
        if (snapshot.platform == platform) return std::move(snapshot.report.rows);
    }
    return {};
}

void note_dropped_rows(std::vector<Row> before, const std::vector<Row>& after, Report& report) {
    std::erase_if(before, [&](const Row& old) {
        return std::ranges::any_of(after, [&](const Row& row) { return is_of(row, old.id, old.metric); });
    });
    if (before.empty()) return;
    report.notes.add(
        note::rows_dropped(title_of(before.front().id), before.front().metric.name,
                           before.size() > 1 ? " and " + count_of(before.size() - 1, "other row") : ""));
}

int execute_record(const settings::CommandLine& arguments) {
    if (arguments.operands.empty())
        throw UsageError("the baseline needs a name, like regress record v1 --run ./bench");
    const std::string& name = arguments.operands.front();
    const settings::OptionResolver resolver = resolve(arguments);
    if (goes_elsewhere(resolver.options())) return execute_elsewhere(resolver);
    Output output(resolver);
    const settings::JobSpec job = resolver.job();
    const store::Baselines baselines(git::project_root(job.options.folder));
    baselines.require_savable(name);

    baseline::NewBaseline recorded = baseline::record(job, output.progress());
    Provenance& provenance = recorded.snapshot.report.provenance;
    const Machine with_tools = provenance.machine;
    provenance = job::provenance_of(resolver, job.options.seed);
    provenance.machine = with_tools;
    Report report = recorded.snapshot.report;
    // One side alone has a verdict only where it lacks samples.
    if (report.interrupted || overall_verdict(report.rows)) {
        report.notes.add(note::baseline_not_saved(name));
        const int code = output.deliver(report);
        return code == exit_code::fine ? exit_code::inconclusive : code;
    }
    try {
        const bool is_partial = arguments.has(option::only_benchmark);
        const std::vector<Row> before = rows_on(baselines, name, recorded.snapshot.platform);
        const bool replaced = baselines.save(
            name, recorded.snapshot, recorded.programs,
            is_partial ? store::Baselines::Replace::only_its_benchmarks : store::Baselines::Replace::all);
        note_dropped_rows(before, rows_on(baselines, name, recorded.snapshot.platform), report);
        report.notes.add(note::baseline_saved(replaced ? "Replaced" : "Saved", name,
                                              recorded.snapshot.platform,
                                              fs::proximate(baselines.path_of(name)).string()));
    } catch (...) {
        output.deliver(report);  // so that the measurements are not lost
        throw;
    }
    report.notes.add(how_to_run_again(recorded));
    history::keep_in_history(report, job, resolver.options());
    return output.deliver(report);
}

}  // namespace

CliCommand record_command() {
    return {.name = "record",
            .summary = "Measure as run does, and keep the result as a baseline",
            .operand = "NAME",
            .groups = groups::for_one_side(),
            .examples =
                "The baseline goes to .regress/baselines/NAME.json.\n\n"
                "  regress record v1 --run ./bench\n"
                "  regress compare --baseline v1",
            .execute = execute_record};
}

}  // namespace regress::cli
