#include "build/isolated_builds.hpp"

#include "build/own_packages.hpp"
#include "build/python_layer.hpp"
#include "layout/stand_in.hpp"
#include "process/run.hpp"
#include "results/note_kinds.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"

namespace regress::build {

process::Command IsolatedBuilds::command_for(const Build& build, const BuildTree& tree) const {
    if (build.spec().checks_isolation && !has_python_layer(tree.prefix) &&
        (needs_python_layers_ || installs_python_packages(build.line)))
        // What a setup installs is all that the project depends on. Otherwise a dependency that a commit
        // drops would stay.
        make_python_layer(tree.prefix, build.command_in(tree),
                          build.is_setup && !build.packages ? Sight::none : Sight::all);
    process::Command command = build.command_in(tree);
    search_paths_.apply(tree, command.environment);
    return command;
}

trace::Tracing tracing_of(const BuildTree& tree, const fs::path& project) {
    return {{project, tree.top == project ? "" : tree.top, tree.prefix},
            {project / own_folder, fs::weakly_canonical(store::cache_folder())}};
}

std::string IsolatedBuilds::run(const Build& build, const BuildTree& tree, const store::CacheRecord& record,
                                process::Executor& executor, const fs::path& scratch, Notes& notes) {
    const fs::path home = tree.top.parent_path();
    process::Command command = command_for(build, tree);
    const std::size_t cures = search_paths_.size();
    if (!tree.links.empty())
        layout::record_links(command.environment, tree.links, store::cache_folder(), scratch);
    if (!build.spec().checks_isolation) {
        isolation::Footprint::remove(home);
        return build.run(command, std::nullopt, executor).problem;
    }
    trace::Tracing tracing = tracing_of(tree, inspector_.project());
    tracing.only_watches = only_watches_;
    tracing.guard = trace::Guard::everything;
    const std::int64_t start = touch_at_next_tick(home);
    const process::Outcome outcome = build.run(command, tracing, executor);
    isolation::TracedCommand traced{
        outcome.files.value_or(trace::FileTrace()), tree, {}, build.text(), build.side->commit.has_value()};
    for (const fs::path& input : build.spec().inputs) traced.text += "\n" + input.string();
    traced.footprint = isolation::footprint_of(traced.files, tree, {start, touch(home)}, false);
    traced.footprint.owner = record.digest;
    if (auto earlier = isolation::Footprint::read(home)) traced.footprint.opened.merge(earlier->opened);
    traced.tree.build = std::make_shared<isolation::Footprint>(traced.footprint);
    const std::vector<isolation::ForeignFile> foreign = inspector_.foreign_files(traced);

    if (!traced.files.denied.empty() && !has_python_layer(tree.prefix) &&
        !std::exchange(needs_python_layers_, true))
        throw StartOver();
    if (!traced.files.denied.empty() && !outcome.problem.empty())
        throw TransientFailure(fmt::format(
            "{} would have changed {}, which the sides share; install with the python or pip that is first "
            "in PATH, which is the side's own, or into {{prefix}} (or, if that is meant, give "
            "--no-isolation-check)",
            build.subject(), traced.files.denied.string()));
    if (process::is_spoilt(traced.files, outcome)) {
        only_watches_ = true;
        throw StartOver();
    }
    // A build that fails on another side's files says nothing of its own sources.
    if (const auto cure = search_paths_.add_cure(foreign, traced, command.environment, inspector_.project()))
        notes.add(note::own_checkout_first(cure->variable, cure->of.path.native()));
    if (!foreign.empty() && search_paths_.size() > cures) throw StartOver();
    if (!foreign.empty())
        throw TransientFailure(isolation::refusal_for(build.subject(), foreign.front(), tree));
    if (!build.is_setup) require_own_packages(traced.files, tree, build.subject());
    if (has_python_layer(tree.prefix)) notes.add(note::own_python());
    traced.footprint.write(home);
    if (executor.builds_at_once() > 1) check_builds_at_once(traced, build.subject());
    require_apart(BuildTree{traced.tree});
    return outcome.problem;
}

// One that has ended earlier is in the cache by now. Without its footprint, it is not taken from there.
void IsolatedBuilds::check_builds_at_once(const isolation::TracedCommand& latest,
                                          const std::string& subject) {
    at_once_.emplace_back(latest, subject);
    for (const auto& [traced, name] : at_once_) {
        const auto foreign = traced.footprint.span.end < latest.footprint.span.start
                                 ? std::nullopt
                                 : inspector_.shared_at_once(traced);
        if (!foreign) continue;
        refusals_[traced.footprint.owner] = isolation::refusal_for(name, *foreign, traced.tree);
        for (const fs::path& part : {traced.tree.top, traced.tree.prefix})
            isolation::Footprint::remove(part.parent_path());
    }
}

void IsolatedBuilds::require_apart(const BuildTree& tree) const {
    if (refusals_.contains(tree.owner())) throw TransientFailure(refusals_.at(tree.owner()));
}

}  // namespace regress::build
