#include "workflows/ci/base_config.hpp"

#include <algorithm>

#include "git/edits.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::ci {
namespace {

settings::Definition rules_of(const settings::Definition& all) {
    return all.only({settings::Role::judgement, settings::Role::budget});
}

// Empty unless the commit has a file of this name that is gone now.
std::string move_of(const std::string& name, const git::Repository& repository, const std::string& commit) {
    const std::vector<std::string> gone = git::git_list(
        repository.place(), {"diff", "--name-only", "--no-renames", "--diff-filter=D", "-z", commit, "--"},
        '\0', "list what has changed");
    const auto found = std::ranges::find(
        gone, name, [](const std::string& file) { return fs::path(file).filename().string(); });
    return found != gone.end() ? fmt::format("it was {}, which this branch has moved", *found) : "";
}

std::string sentence_for(const Difference& change, const std::string& benchmark) {
    return fmt::format("This branch changes the gate's rules: {}{}, from {} to {}.",
                       join(split(change.what, '-'), "_"), benchmark.empty() ? "" : " of " + benchmark,
                       change.a, change.b);
}

}  // namespace

void build_like(const settings::SideSpec& model, settings::SideSpec& side) {
    std::vector<fs::path> inputs = std::move(side.build.inputs);
    side.build = model.build;
    if (side.build.inputs.empty()) side.build.inputs = std::move(inputs);
    side.build.environment = model.environment;
}

BaseConfig config_at(const git::Repository& repository, const std::string& commit,
                     const settings::OptionResolver& resolver) {
    const std::optional<settings::Config>& config = resolver.config();
    const bool is_named = resolver.typed().has(option::config);
    if (resolver.typed().has(option::no_config)) return {};
    const fs::path start =
        config && is_named ? fs::absolute(config->file) : fs::current_path() / settings::config_name;
    const std::vector<git::Part> parts = git::parts_of(repository, commit, {});
    for (fs::path folder = fs::canonical(start.parent_path()); lies_in(folder, repository.root());
         folder = folder.parent_path()) {
        const fs::path name = (folder / start.filename()).lexically_relative(repository.root());
        git::FileVersion file = git::version_in(parts, name);
        if (const fs::path target = (folder / *file.content()).lexically_normal();
            file.mode == git::FileMode::link)
            file = lies_in(target, repository.root())
                       ? git::version_in(parts, target.lexically_relative(repository.root()))
                       : git::FileVersion();
        if (file.mode == git::FileMode::absent && !is_named && folder != repository.root()) continue;
        if (file.mode == git::FileMode::absent || (config && !fs::exists(folder / start.filename()))) break;
        try {
            BaseConfig base{
                resolver.under(settings::parse_config(*file.content(), name, settings::BadKeys::pass_over),
                               is_named ? resolver.folder() : folder)};
            base.benchmarks = base.resolver->benchmarks_if_usable();
            return base;
        } catch (const UsageError& error) {
            return {.error = error.what()};
        }
    }
    return {.error = config && lies_in(start, repository.root())
                         ? move_of(start.filename(), repository, commit)
                         : ""};
}

std::vector<std::string> hold_to_target(const git::Repository& repository,
                                        settings::OptionResolver& resolver) {
    const settings::OptionSet options = resolver.options();
    const std::string target = usual_target(repository);
    const bool is_named = !target_of_service().empty();
    const bool is_set = options.lines.has(option::against) || options.lines.has(option::baseline);
    const auto tip = repository.find(target);
    if (!is_set || (!is_named && (!tip || options.text(option::against) == target))) return {};
    if (!is_named && is_ancestor(repository, repository.resolve("HEAD", "ci").id, tip.value_or(Commit()).id))
        return {};

    const Commit fork = fork_from(repository, target);
    const BaseConfig theirs = config_at(repository, fork.id, resolver);
    const auto side_in = [](const settings::OptionSet& each) {
        return each.has(option::baseline) ? "baseline " + each.text(option::baseline)
                                          : each.text(option::against);
    };
    const std::string before = theirs.resolver ? side_in(theirs.resolver->options()) : side_in(options);
    const bool has_changed = before != side_in(options);
    const std::string own =
        options.has(option::baseline) ? fork.id : fork_from(repository, options.text(option::against)).id;
    const bool is_within_branch = !is_ancestor(repository, own, fork.id);
    const bool is_itself = own == repository.resolve("HEAD", "ci").id;
    const bool has_benchmarks = resolver.follows_config() || options.has_a_subject();
    // The main branch is only a default, where a request goes into another.
    const auto main_tip = repository.find(main_branch(repository));
    const std::string against = options.text(option::against);
    const auto own_tip = repository.find("origin/" + against) ? repository.find("origin/" + against)
                                                              : repository.find(against);
    const bool is_main = main_tip && own_tip && own_tip->id == main_tip->id && own != fork.id;
    if (has_benchmarks &&
        (is_named ? has_changed || is_within_branch || is_main : has_changed && is_itself)) {
        resolver.assume(option::against, target);
        return {fmt::format(
            "This branch's config sets the gate against {}, but it was judged against its target, {}.",
            side_in(options), target)};
    }
    if (!has_changed) return {};
    return {sentence_for({"against", before.empty() ? target : before, side_in(options)}, "")};
}

std::vector<std::string> rule_changes(const BaseConfig& base, const settings::OptionResolver& resolver) {
    if (!base.resolver) return {};
    const std::vector<Difference> for_all =
        rules_of(settings::Definition(base.resolver->options().values))
            .diff(rules_of(settings::Definition(resolver.options().values)));
    std::vector<std::string> sentences =
        transformed(for_all, [](const Difference& change) { return sentence_for(change, ""); });
    const auto todays = resolver.benchmarks_if_usable();
    const std::vector<std::string> labels = transformed(todays, [](const auto& each) { return each.first; });
    for (const auto& [label, now] : todays) {
        const settings::BenchmarkSpec* then = now ? base.counterpart_of(*now, labels) : nullptr;
        if (then == nullptr || !now) continue;
        for (const Difference& change : rules_of(then->definition).diff(rules_of(now->definition))) {
            if (!contains(for_all, change)) sentences.push_back(sentence_for(change, label));
        }
    }
    const std::vector<std::string> before = base.resolver->config().value_or(settings::Config()).rules;
    const std::vector<std::string> after = resolver.config().value_or(settings::Config()).rules;
    for (const std::string& rule : after) {
        if (!contains(before, rule))
            sentences.push_back(fmt::format("This branch changes the gate's rules: it adds {}.", rule));
    }
    for (const std::string& rule : before) {
        if (!contains(after, rule) && !rule.starts_with("[[waive]]"))
            sentences.push_back(fmt::format("This branch changes the gate's rules: it drops {}.", rule));
    }
    if (before != after && std::ranges::is_permutation(before, after))
        sentences.emplace_back(
            "This branch changes the gate's rules: it reorders the [[thresholds]], of which the last wins.");
    return sentences;
}

const settings::BenchmarkSpec* BaseConfig::counterpart_of(const settings::BenchmarkSpec& now,
                                                          const std::vector<std::string>& labels) const {
    const settings::BenchmarkSpec* found = nullptr;
    for (const auto& [label, then] : benchmarks) {
        if (label == now.label) return then ? &*then : nullptr;
        if (then && !contains(labels, label) && then->definition.is_same_but_for_name(now.definition))
            found = &*then;
    }
    return found;
}

}  // namespace regress::ci
