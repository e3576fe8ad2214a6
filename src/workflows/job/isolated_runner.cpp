#include "workflows/job/isolated_runner.hpp"

#include <fmt/format.h>

#include "build/cargo.hpp"
#include "build/own_packages.hpp"
#include "git/repository.hpp"
#include "isolation/file_kinds.hpp"
#include "results/note_kinds.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"

namespace regress::job {
namespace {

isolation::Inspector& inspector_of(JobContext& job) {
    return job.builder.cache().isolated().inspector();
}

std::string text_of(const plan::Side& side, const plan::Planned& planned) {
    const settings::SideSpec& own = *side.spec;
    std::string text = join(
        {plan::subject_of(side, planned), own.program, own.prepare, own.server.command, own.server.ready},
        "\n");
    for (const Environment* variables : {&own.environment, &own.run_environment}) {
        for (const auto& [name, value] : *variables) text += fmt::format("\n{}={}", name, value);
    }
    return shell::fill_text(text, build::placeholders_of(side, planned.id));
}

// The side's own build has been checked. A timed one must do the same work, and not take it from a cache.
void require_whole_build(const trace::FileTrace& timed, const isolation::Footprint& first,
                         const std::string& name) {
    const auto is_left_out = [&](const fs::path& program) {
        return !timed.executed.contains(program) && !lies_in(program, store::cache_folder()) &&
               program != fs::read_symlink(process::own_program) && program != fs::canonical("/bin/sh");
    };
    for (const fs::path& file : timed.read) {
        if (first.made.contains(file) &&
            (isolation::is_named_by_digest(file) || isolation::is_named_by_digest(file.parent_path())) &&
            std::ranges::any_of(first.programs, is_left_out))
            throw TransientFailure(
                fmt::format("the timed build of {} took {} from a cache that an earlier build had filled; "
                            "turn that cache off with --env, or keep it within the checkout",
                            name, file.string()));
    }
}

// Gives when it ran. If it fails after a cure, the file that called for that is the cause.
store::TimeSpan first_run(JobContext& job, measure::SideRunner& runner, const build::BuildTree& tree,
                          const measure::SideRunner* other, const std::string& name,
                          const std::optional<isolation::SearchPaths::Cure>& cure) {
    const fs::path clock = tree.top.parent_path();
    const std::int64_t start = touch_at_next_tick(clock);
    try {
        trace::Tracing tracing = build::tracing_of(tree, inspector_of(job).project());
        tracing.guard = trace::Guard::what_is_installed;
        job.sampler.try_out(runner, other, tracing);
    } catch (const Failure& failure) {
        if (!cure) throw;
        throw TransientFailure(fmt::format("{}\n  | With its own checkout first in {}, {}",
                                           isolation::refusal_for(name, cure->of, tree), cure->variable,
                                           failure.what()));
    }
    return {start, touch(clock)};
}

void check_packages(const trace::FileTrace& files, const build::BuildTree& tree, const std::string& name) {
    build::require_own_packages(files, tree, name);
    build::require_use_of_packages(files, tree, name);
}

// There, only its packages are its own.
measure::SideRunner in_users_folder(measure::SideRunner runner, const build::BuildTree& tree,
                                    const std::string& name, JobContext& job) {
    trace_run(job, runner, tree);
    if (runner.files) check_packages(*runner.files, tree, name);
    return runner;
}

// Two commits within a search may well be the same. With a server, the code under test is not the command.
void check_handed_work(RunnerFactory& factory, const isolation::TracedCommand& run, const plan::Side& side,
                       const plan::Planned& planned) {
    if (!side.is_named || !side.spec->server.command.empty() || !run.files.is_complete) return;
    trace::FileTrace files{.read = run.files.read, .handed_over = run.files.handed_over};
    if (const fs::path& input = factory.spec().input; !input.empty())
        files.read.insert(fs::weakly_canonical(run.tree.folder / side.spec->run_folder / input));
    factory.handed_work[&planned].check(files, run.tree, text_of(side, planned),
                                        plan::subject_of(side, planned));
}

void note_circumstances(JobContext& job, const isolation::TracedCommand& run, const std::string& subject,
                        const plan::Side& side, const Environment& environment) {
    const auto target = environment.find(build::cargo_target_variable);
    if (target != environment.end() && target->second == run.tree.top / "target" &&
        fs::exists(target->second))
        job.sampler.notes.add(note::own_cargo_target());
    if (!run.files.is_complete) {
        job.sampler.notes.add(note::not_all_traced());
    } else if (side.commit && subject != settings::idle_command &&
               !isolation::reads_own_files(run.files, run.tree)) {
        job.sampler.notes.add(note::opened_nothing(subject));
    }
}

}  // namespace

void trace_run(JobContext& job, measure::SideRunner& runner, const build::BuildTree& tree) {
    job.sampler.try_out(runner, nullptr, build::tracing_of(tree, git::project_root(job.options->folder)));
}

measure::SideRunner isolated_runner(RunnerFactory& factory, const plan::Side& side,
                                    const plan::Planned& planned, const build::BuildTree& tree,
                                    const measure::SideRunner* other) {
    JobContext& job = factory.job();
    const bool is_checked =
        (side.is_private || tree.packages) && !planned.is_compiled_in() && factory.spec().checks_isolation;
    const std::string subject = plan::subject_of(side, planned);
    const std::string name = plan::naming(fmt::format("'{}'", subject), side);
    for (std::optional<isolation::SearchPaths::Cure> cure;;) {
        measure::SideRunner runner = factory.side_runner(side, planned, tree);
        // Once the budget is gone nothing runs any more, except in a gate.
        if (!is_checked || (!job.options->runs_each_once && !job.sampler.budget().affords(1))) return runner;
        if (!side.is_private) return in_users_folder(std::move(runner), tree, name, job);
        const store::TimeSpan span = first_run(job, runner, tree, other, name, cure);
        if (!runner.files) return runner;  // it timed out
        if (planned.kind == plan::Subject::build) {
            if (tree.build) require_whole_build(*runner.files, *tree.build, name);
            runner.files.reset();
            return runner;
        }
        check_packages(*runner.files, tree, name);
        const isolation::TracedCommand run{
            *runner.files, tree, isolation::footprint_of(*runner.files, tree, span, true),
            text_of(side, planned), side.commit || factory.spec().differences.revision};
        isolation::Inspector& inspector = inspector_of(job);
        const std::vector<isolation::ForeignFile> foreign = inspector.foreign_files(run);
        const Environment environment = command_of(side, planned, tree).environment;
        cure = factory.search_paths().add_cure(foreign, run, environment, inspector.project());
        if (cure) {
            job.sampler.notes.add(note::own_checkout_first(cure->variable, cure->of.path.native()));
            if (factory.spec().rows.harness) factory.index_of(planned).forget_last_results();
            continue;
        }
        if (!foreign.empty() && !foreign.front().is_harmless)
            throw TransientFailure(isolation::refusal_for(name, foreign.front(), tree));
        check_handed_work(factory, run, side, planned);
        note_circumstances(job, run, subject, side, environment);
        runner.footprints_seen = inspector.ledger().known().size();
        return runner;
    }
}

void keep_isolated(measure::SideRunner& runner, RunnerFactory& factory, const plan::Side& side,
                   const plan::Planned& planned, const build::BuildTree& tree) {
    if (runner.cures < factory.search_paths().size())
        runner.runner = factory.side_runner(side, planned, tree).runner;
    runner.cures = factory.search_paths().size();
    if (!runner.files || runner.footprints_seen == 0) return;
    const auto& footprints = inspector_of(factory.job()).ledger().known();
    std::set<fs::path> rewritten;
    for (; runner.footprints_seen < footprints.size(); ++runner.footprints_seen) {
        const isolation::Footprint& other = footprints[runner.footprints_seen];
        for (const auto& [file, digest] : other.made) {
            if (other.owner != tree.owner() &&
                (runner.files->read.contains(file) || runner.files->reread.contains(file)) &&
                !factory.scratch_files.contains(file))
                rewritten.insert(file);
        }
    }
    if (rewritten.empty()) return;
    const auto scratch = std::ranges::find_first_of(rewritten, runner.files->reread);
    if (factory.job().options->executor->runs_pairs_at_once() && scratch != rewritten.end())
        throw TransientFailure(
            fmt::format("both sides write {} and then read it, so they cannot run at once; keep it within "
                        "the checkout, or leave --at-once out",
                        scratch->string()));
    // A suite has already shown what it holds.
    RunnerFactory again(factory.spec(), factory.job());
    const measure::SideRunner checked = isolated_runner(again, side, planned, tree, &runner);
    for (const fs::path& file : rewritten) {
        if (checked.files && checked.files->made.contains(file)) factory.scratch_files.insert(file);
    }
}

std::optional<bool> opens_a_change(RunnerFactory& factory, const measure::SideRunner& b,
                                   const build::BuildTree& tree_of_a, const build::BuildTree& tree_of_b) {
    if (!b.files || b.footprints_seen == 0) return std::nullopt;
    const auto differs = [&](const fs::path& name) {
        return !isolation::have_same_bytes(tree_of_a.top / name, tree_of_b.top / name) &&
               fs::exists(tree_of_b.top / name);
    };
    const auto any_differs = [&](const isolation::Footprint& footprint) {
        return std::ranges::any_of(footprint.opened, [&](const auto& each) { return differs(each.first); });
    };
    isolation::Inspector& inspector = inspector_of(factory.job());
    // Its check may have entered the footprints of cached builds after it.
    const auto& known = inspector.ledger().known();
    const isolation::Footprint& run =
        *std::find_if(known.rend() - static_cast<std::ptrdiff_t>(b.footprints_seen), known.rend(),
                      std::mem_fn(&isolation::Footprint::is_of_a_run));
    if (any_differs(run)) return true;
    const bool is_built_in = tree_of_b.build && any_differs(*tree_of_b.build);
    if (run.is_complete)
        return is_built_in || !tree_of_b.build || tree_of_b.build->is_complete ? std::optional(is_built_in)
                                                                               : std::nullopt;

    // A run that was only watched may have loaded an installed copy unseen.
    const auto is_product = [&](const fs::path& file) {
        return tree_of_b.holds(file) && isolation::is_plain_file(file) &&
               !inspector.sources().contains(file.lexically_relative(tree_of_b.top));
    };
    if (is_built_in && std::ranges::any_of(b.files->read, is_product)) return true;
    const auto is_changed_code = [&](const fs::path& name) {
        return differs(name) && isolation::is_code(tree_of_b.top / name);
    };
    if (factory.job().options->runs_each_once &&
        (!b.files->is_complete || std::ranges::any_of(inspector.sources(), is_changed_code)))
        throw TransientFailure(
            "nothing shows that side B ran its own code, since its system calls could not be traced here and "
            "it was "
            "not seen to open a changed file; if each side does run its own, give --no-isolation-check");
    factory.job().sampler.notes.add(note::not_all_traced());
    return std::nullopt;
}

}  // namespace regress::job
