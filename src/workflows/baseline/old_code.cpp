#include "workflows/baseline/old_code.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "isolation/file_kinds.hpp"
#include "isolation/foreign_code.hpp"
#include "measure/catalog.hpp"
#include "store/cache.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"
#include "workflows/baseline/programs.hpp"
#include "workflows/job/isolated_runner.hpp"

namespace regress::baseline {
namespace {

bool is_our_own_build(const fs::path& kept) {
    if (read_file(kept) != read_file(process::own_program)) return false;
    const measure::Catalog& own = measure::own_catalog();
    return std::ranges::all_of(own.back_ends, [&](const variants::BackEndInfo& back_end) {
        const fs::path module = kept.parent_path() / fmt::format("regress-{}.so", back_end.name);
        return !fs::exists(module) ||
               (!back_end.module.empty() && read_file(module) == read_file(back_end.module));
    });
}

bool is_of_old_code(const fs::path& file, const plan::Side& side, const isolation::Checkout& tree) {
    const auto is_it = [&](const auto& kept) { return kept.second == file; };
    return std::ranges::any_of(side.programs, is_it) || (side.is_private && lies_in(file, tree.top)) ||
           (!tree.prefix.empty() && lies_in(file, tree.prefix));
}

// Whether a file that the old code opened has to be as it was then. On another machine all tools and packages
// are new.
bool is_input(const fs::path& file, const plan::Side& side, const isolation::TracedCommand& run,
              const fs::path& project) {
    if (is_of_old_code(file, side, run.tree) || !fs::is_regular_file(file)) return false;
    if (lies_in(file, project))
        return !lies_in(file, project / ".git") && !lies_in(file, project / own_folder) &&
               !isolation::is_of_a_dependency("/" / file.lexically_relative(project));
    return run.files.executed.contains(file) && !isolation::is_tool(file) &&
           !isolation::is_of_the_system(file) && !isolation::is_of_a_dependency(file);
}

}  // namespace

OldCode::OldCode(const store::Baseline& baseline, const store::Snapshot& snapshot,
                 const store::RecordedBenchmark& benchmark, const settings::BenchmarkSpec& then)
    : snapshot_(&snapshot),
      benchmark_(&benchmark),
      then_(&then),
      root_(git::project_root(then.sides.front().folder)) {
    plan::Side side{.spec = &then.sides.front(),
                    .name = "the baseline",
                    .is_private = then.sides.front().build.needs_checkout()};
    for (const auto& [word, copy] : benchmark.kept) {
        if (const fs::path kept = baseline.path_of_kept(copy); !kept.empty()) side.programs[word] = kept;
    }
    if (side.programs.empty() || side.programs.size() < benchmark.kept.size()) {
        obstacle_ = benchmark.kept.empty() ? "it has no kept executable" : "its kept executable is not here";
        side.programs.clear();
        find_revision(side);
        return;
    }
    // Both variants can then share a worker.
    if (then.subject() == plan::Subject::compiled_in_variants && !side.is_private &&
        is_our_own_build(side.programs.begin()->second))
        side.programs.clear();
    side_ = side;
}

void OldCode::find_revision(plan::Side side) {
    const std::string& revision = benchmark_->revision;
    const bool is_compiled_in = then_->subject() == plan::Subject::compiled_in_variants &&
                                snapshot_->report.sides.front().commit.empty() && !side.is_private;
    if (is_compiled_in) return;
    if (revision.empty()) {
        obstacle_ += " and no revision, which takes a git repository without uncommitted changes";
        return;
    }
    if (const auto repository = git::Repository::around(root_)) side.commit = repository->find(revision);
    if (!side.commit) {
        obstacle_ = fmt::format("this clone lacks its revision; git fetch origin {} brings it", revision);
        return;
    }
    side.revision = revision;
    side.is_private = true;
    side_ = side;
    obstacle_.clear();
}

// A fresh clone's files are all new, but the commit tells which are as they were.
std::string OldCode::first_changed(const std::set<fs::path>& files) const {
    const auto repository = benchmark_->revision.empty() ? std::nullopt : git::Repository::around(root_);
    for (const fs::path& file : files) {
        if (!changed_since(file, benchmark_->started)) continue;
        if (!lies_in(file, root_)) return file;
        const fs::path name = file.lexically_relative(root_);
        const auto then = repository ? repository->file_at(benchmark_->revision, name) : std::nullopt;
        if (!then || *then != read_file(file)) return name;
    }
    return "";
}

std::string OldCode::trial(job::RunnerFactory& factory, const plan::Side& side,
                           const plan::Planned& planned) const {
    const build::BuildTree tree = factory.job().tree_of(side, planned);
    if (planned.is_compiled_in()) {
        measure::SideRunner runner = factory.side_runner(side, planned, tree);
        factory.job().sampler.try_out(runner);
        return "";
    }
    const process::Command command = job::command_of(side, planned, tree);
    const fs::path program = process::find_program(command);
    if (!side.commit &&
        std::ranges::none_of(side.programs, [&](const auto& kept) { return kept.second == program; }))
        return "it has no kept executable for " + command.words.front();

    // Where a run cannot be traced, its words and its libraries still tell much.
    std::set<fs::path> named = files_named(command);
    if (!side.commit) named.merge(libraries_of(command));
    if (!program.empty()) named.insert(program);
    std::map<fs::path, std::int64_t> stamps;
    for (const fs::path& file : named) stamps[file] = change_time(file);

    measure::SideRunner runner = job::isolated_runner(factory, side, planned, tree);
    if (runner.runs == 0) job::trace_run(factory.job(), runner, tree);
    if (!runner.files || !runner.files->is_complete)
        return "not every file that the old code opens could be seen";
    const isolation::TracedCommand run{.files = *runner.files, .tree = tree};
    if (side.commit && !isolation::reads_own_files(run.files, tree))
        return "the command reads nothing of the recorded revision";

    std::set<fs::path> inputs;
    for (const fs::path& file : run.files.read) {
        if (is_input(file, side, run, root_)) inputs.insert(file);
    }
    // What the run itself writes, such as a log, is no code.
    for (const auto& [file, stamp] : stamps) {
        if (change_time(file) == stamp && !is_of_old_code(file, side, tree) &&
            (!side.commit || (isolation::is_code(file) && !isolation::is_tool(file))))
            inputs.insert(file);
    }
    const std::string changed = first_changed(inputs);
    return changed.empty() ? "" : fmt::format("it would use {}, which has changed since", changed);
}

bool OldCode::passes_trial(job::RunnerFactory& factory, const plan::Planned& planned) {
    if (!side_) return false;
    // One case shows that the kept regress still runs there.
    if (planned.is_compiled_in() && cleared_devices_.contains(planned.id.device)) return true;
    std::string problem;
    try {
        problem = trial(factory, *side_, planned);
    } catch (const Failure& failure) {
        problem = split(failure.what(), '\n').front();
        if (dynamic_cast<const TransientFailure*>(&failure) != nullptr) side_.reset();
    }
    if (problem.empty()) cleared_devices_.insert(planned.id.device);
    if (!problem.empty()) obstacle_ = problem;
    return problem.empty();
}

std::string Counterpart::recorded_subject(const BenchmarkId& id) const {
    const auto has_subject = [](const std::string& subject) {
        return [&subject](const Row* row) { return row->id.subject == subject; };
    };
    if (rows.empty() || now->rows.harness) return id.subject;
    if (std::ranges::all_of(rows, has_subject(rows.front()->id.subject))) return rows.front()->id.subject;
    return id.case_name.empty() || std::ranges::any_of(rows, has_subject(id.subject))
               ? id.subject
               : split(id.subject, '+').front();
}

const Row* Counterpart::row_for(BenchmarkId id, const Metric& metric) const {
    id.subject = recorded_subject(id);
    const auto found = std::ranges::find_if(rows, [&](const Row* row) {
        return row->id == id && row->metric.name == metric.name && row->metric.unit == metric.unit;
    });
    return found != rows.end() ? *found : nullptr;
}

bool Counterpart::may_hold(const plan::Planned& planned) const {
    const auto holds = [&](const Metric& metric) { return row_for(planned.id, metric) != nullptr; };
    const auto is_from_it = [&](const Row* row) {
        return (planned.id.device == host_device || row->id.device == planned.id.device) &&
               std::ranges::includes(row->id.params, planned.id.params);
    };
    return now->rows.harness ? std::ranges::any_of(rows, is_from_it)
                             : std::ranges::any_of(planned.metrics, holds);
}

std::string Counterpart::old_subject(const plan::Planned& planned) const {
    const std::vector<std::string>& commands = then->sides.front().commands;
    return commands.size() == 1 ? commands.front() : recorded_subject(planned.id);
}

}  // namespace regress::baseline
