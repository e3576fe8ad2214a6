#include "workflows/baseline/old_code.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/catalog.hpp"
#include "store/cache.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"
#include "workflows/baseline/programs.hpp"

namespace regress::baseline {
namespace {

bool is_our_own_build(const fs::path& kept) {
    if (read_file(kept) != read_file(process::own_program)) return false;
    const measure::Catalog& own = measure::own_catalog();
    return std::ranges::all_of(own.back_ends, [&](const std::string& name) {
        const fs::path module = kept.parent_path() / fmt::format("regress-{}.so", name);
        return !fs::exists(module) ||
               (own.modules.contains(name) && read_file(module) == read_file(own.modules.at(name)));
    });
}

}  // namespace

OldCode::OldCode(const store::Baseline& baseline, const store::Snapshot& snapshot,
                 const store::RecordedBenchmark& benchmark, const settings::BenchmarkSpec& then)
    : snapshot_(&snapshot), then_(&then), root_(git::project_root(then.sides.front().folder)) {
    plan::Side side{
        .spec = &then.sides.front(), .name = "the baseline", .is_private = then.options.has(option::build)};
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
    if (!then.variants.empty() && !side.is_private && is_our_own_build(side.programs.begin()->second))
        side.programs.clear();
    side_ = side;
}

void OldCode::find_revision(plan::Side side) {
    const std::string& revision = snapshot_->revision;
    const bool is_compiled_in =
        !then_->variants.empty() && snapshot_->report.sides.front().commit.empty() && !side.is_private;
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
    const auto repository = snapshot_->revision.empty() ? std::nullopt : git::Repository::around(root_);
    for (const fs::path& file : files) {
        if (!changed_since(file, snapshot_->started)) continue;
        if (!lies_in(file, root_)) return file;
        const fs::path name = file.lexically_relative(root_);
        const auto then = repository ? repository->file_at(snapshot_->revision, name) : std::nullopt;
        if (!then || *then != read_file(file)) return name;
    }
    return "";
}

std::string OldCode::trial(job::RunnerFactory& factory, const plan::Side& side,
                           const plan::Planned& planned) const {
    const build::BuildTree tree = factory.job().tree_of(side, planned);
    const process::Command command = job::command_of(side, planned, tree);
    measure::SideRunner side_runner = factory.side_runner(side, planned, tree);
    if (planned.is_variant()) {
        factory.job().sampler.try_out(side_runner);
        return "";
    }
    const fs::path program = process::find_program(command);
    std::set<fs::path> outside;
    if (side.commit) {
        // One that is found on PATH may be what the build installs.
        if (!program.empty() && !is_tool(program) && command.words.front().find('/') == std::string::npos &&
            !lies_in(program, tree.top.parent_path()))
            outside.insert(program);
    } else {
        if (std::ranges::none_of(side.programs, [&](const auto& kept) { return kept.second == program; }))
            return "it has no kept executable for " + command.words.front();
        outside = libraries_of(command);
        outside.merge(files_named(command));
        outside.erase(program);
    }

    std::map<fs::path, fs::file_time_type> stamps;
    std::error_code gone;
    for (const fs::path& file : outside) stamps[file] = fs::last_write_time(file, gone);
    process::OpenWatch::Seen seen;
    factory.job().sampler.spread(1, [&](std::size_t) {
        measure::Sampler::slot().watch({root_, tree.top == root_ ? "" : tree.top, tree.prefix},
                                       {root_ / own_folder, store::cache_folder()});
        try {
            factory.job().sampler.try_out(side_runner);
        } catch (const Failure&) {
            measure::Sampler::slot().stop_watching();
            throw;
        }
        seen = measure::Sampler::slot().stop_watching();
    });
    if (!seen.is_complete) return "the project has too many folders to watch what the old code reads";
    const auto is_of_the_old_tree = [&](const fs::path& file) {
        return lies_in(file, tree.top) || (!tree.prefix.empty() && lies_in(file, tree.prefix));
    };
    if (side.commit && std::erase_if(seen.read, is_of_the_old_tree) == 0)
        return "the command reads nothing of the recorded revision";
    // What the run itself writes, such as a log, is no code.
    for (const auto& [file, stamp] : stamps) {
        if (fs::last_write_time(file, gone) == stamp) seen.read.insert(file);
    }
    const std::string changed = first_changed(seen.read);
    return changed.empty() ? "" : fmt::format("it would use {}, which has changed since", changed);
}

bool OldCode::passes_trial(job::RunnerFactory& factory, const plan::Planned& planned) {
    if (!side_) return false;
    // One case shows that the kept regress still runs there.
    if (planned.is_variant() && cleared_devices_.contains(planned.id.device)) return true;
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

}  // namespace regress::baseline
