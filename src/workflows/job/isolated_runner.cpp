#include "workflows/job/isolated_runner.hpp"

#include <fmt/format.h>
#include "build/build_inputs.hpp"
#include "build/cargo.hpp"
#include "git/repository.hpp"
#include "isolation/foreign_code.hpp"
#include "results/note_kinds.hpp"
#include "store/cache.hpp"
#include "util/failure.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::job {

namespace {

// A folder is not shared by naming it: PYTHONPATH=$REGRESS_ROOT/src is the very mistake.
std::set<fs::path> shared_files(const plan::Side& side, const plan::Planned& planned,
                                const isolation::TracedRun& run) {
    const settings::SideSpec& own = *side.spec;
    std::string text = join(
        {plan::subject_of(side, planned), own.program, own.prepare, own.server.command, own.server.ready},
        "\n");
    for (const Environment* variables : {&own.environment, &own.run_environment}) {
        for (const auto& [name, value] : *variables) text += fmt::format("\n{}={}", name, value);
    }
    text = shell::fill_text(text, build::placeholders_of(side, planned.id));
    for (const fs::path& file : run.files.read) {
        if (lies_in(file, run.tree.top) && (file.extension() == ".sh" || file.extension() == ".bash") &&
            fs::is_regular_file(file))
            text += "\n" + read_file(file);
    }
    static const Regex search_path(R"(\b(?:\w*PATH|LD_PRELOAD)=\S*)");
    search_path.replace_all(text, "");
    std::set<fs::path> files;
    for (const fs::path& path : build::paths_named(text, run.project)) {
        if (fs::is_regular_file(path)) files.insert(fs::canonical(path));
    }
    return files;
}

std::string refusal_for(const isolation::ForeignFile& foreign, const isolation::TracedRun& run) {
    const std::string own = foreign.own.empty() ? "" : foreign.own.lexically_relative(run.tree.top).string();
    const std::string file = foreign.path;
    switch (foreign.origin) {
        case isolation::ForeignFile::Origin::working_tree:
            if (own.empty())
                return fmt::format(
                    "it used {} from your working tree, and its checkout has no such file; let --build make "
                    "it there",
                    file);
            return fmt::format(
                "it used {} from your working tree, which differs from its own copy; reach that by a "
                "relative path",
                file);
        case isolation::ForeignFile::Origin::installed_copy:
            return fmt::format(
                "it used the installed {}, and not its own {}; run that one, or install into {{prefix}}",
                file, own);
        case isolation::ForeignFile::Origin::other_build: break;
    }
    return fmt::format(
        "it used {}, which another side's build wrote; build within the checkout, or install into {{prefix}}",
        file);
}

void note_cargo_target(measure::Sampler& sampler, const Environment& environment,
                       const build::BuildTree& tree) {
    const auto target = environment.find(build::cargo_target_variable);
    if (target != environment.end() && target->second == tree.top / "target" && fs::exists(target->second))
        sampler.notes.add(note::own_cargo_target());
}

}  // namespace

void trace_run(JobContext& job, measure::SideRunner& runner, const build::BuildTree& tree,
               const measure::SideRunner* other) {
    const fs::path project = git::project_root(job.options->folder);
    job.sampler.try_out(runner, other,
                        trace::WatchedFolders{{project, tree.top == project ? "" : tree.top, tree.prefix},
                                              {project / own_folder, store::cache_folder()}});
}

measure::SideRunner isolated_runner(RunnerFactory& factory, const plan::Side& side,
                                    const plan::Planned& planned, const build::BuildTree& tree,
                                    const measure::SideRunner* other) {
    JobContext& job = factory.job();
    const bool is_checked = side.is_private && !planned.is_compiled_in() &&
                            planned.kind != plan::Subject::build && factory.spec().checks_isolation;
    const bool is_of_a_revision = side.commit || factory.spec().differences.revision;
    const std::string name = plan::naming(fmt::format("'{}'", plan::subject_of(side, planned)), side);
    for (;;) {
        measure::SideRunner runner = factory.side_runner(side, planned, tree);
        // Once the budget is gone nothing runs any more, except in a gate.
        if (!is_checked || (!job.options->runs_each_once && !job.sampler.budget().affords(1))) return runner;
        trace_run(job, runner, tree, other);
        if (!runner.files) return runner;  // it timed out

        isolation::TracedRun run{.files = *runner.files,
                                 .tree = tree,
                                 .project = git::project_root(side.spec->folder),
                                 .is_of_a_revision = is_of_a_revision};
        run.shared = shared_files(side, planned, run);
        if (tree.built.end > 0) run.builds = job.builder.cache().build_times();
        Environment environment = command_of(side, planned, tree).environment;
        const std::optional<isolation::ForeignFile> foreign = isolation::find_foreign_file(run);
        if (!foreign) {
            note_cargo_target(job.sampler, environment, tree);
            if (!run.files.is_complete) {
                job.sampler.notes.add(note::not_all_traced());
            } else if (side.commit && !isolation::reads_own_files(run)) {
                job.sampler.notes.add(note::opened_nothing(plan::subject_of(side, planned)));
            }
            return runner;
        }
        const std::string variable = factory.search_paths().add_cure(*foreign, run, environment);
        if (variable.empty())
            throw TransientFailure(fmt::format(
                "{} did not run its own code: {} (or, if that is meant, give --no-isolation-check)", name,
                refusal_for(*foreign, run)));
        job.sampler.notes.add(note::own_checkout_first(variable, foreign->path.native()));
        if (factory.spec().rows.harness) factory.index_of(planned).forget_last_results();
    }
}

}  // namespace regress::job
