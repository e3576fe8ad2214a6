#include "workflows/bisect/dependencies.hpp"

#include "packages/lists.hpp"
#include "results/note_kinds.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/commit_layer.hpp"
#include "workflows/bisect/package_layer.hpp"

namespace regress::bisect {
namespace {

std::optional<std::string> file_of(const plan::Side& side, const fs::path& path) {
    const git::FileVersion version = git::version_in(plan::parts_of(side), path.lexically_normal());
    return version.mode == git::FileMode::absent ? std::nullopt : std::optional(*version.content());
}

// Only the project's own, since its lock files are written there.
std::vector<std::string> lists_between(const plan::Side& a, const plan::Side& b) {
    if (!a.commit || !b.commit) return {};
    std::vector<std::string> files =
        git::git_list(git::Repository::holding(a.spec->folder, "bisect").place(),
                      {"diff-tree", "-r", "-z", "--name-only", "--diff-filter=M", a.commit->id, b.commit->id},
                      '\0', "list the changed files");
    std::erase_if(files, [](const std::string& file) { return !packages::may_be_a_list(file); });
    return files;
}

class Step {
public:
    Step(LayeredSpace& space, search::PointPair points, search::Oracle& oracle)
        : space_(&space),
          oracle_(&oracle),
          points_(points),
          before_(space.side_of(points.a)),
          after_(space.side_of(points.b)) {}

    void enter_submodules(const std::string& own) {
        const std::vector<git::Part> before = plan::parts_of(before_);
        std::string entered;
        for (const git::Part& after : plan::parts_of(after_)) {
            const auto old = std::ranges::find(before, after.path, &git::Part::path);
            const bool is_nested = !entered.empty() && lies_in(after.path, entered);
            if (lies_in(own, after.path) || is_nested || old == before.end() || old->commit == after.commit)
                continue;
            if (!after.repository || !after.repository->find(old->commit)) continue;
            entered = after.path;
            enter_commits(*after.repository, old->commit, after.commit, {entered, entered},
                          [path = entered](plan::Side& side, const Commit& commit) {
                              side.pins[path] = commit.id;
                              side.name = "commit " + plan::version_of(side);
                          });
        }
    }

    void enter_pin(const std::string& file, const Upstreams::Named& upstream) {
        const std::string old_text = file_of(before_, file).value_or("");
        const std::string new_text = file_of(after_, file).value_or("");
        if (old_text == new_text) return;
        const auto from = commit_only_in(old_text, new_text, upstream.repository);
        const auto to = commit_only_in(new_text, old_text, upstream.repository);
        if (!from || !to) {
            space_->notes.add(note::not_entered(
                upstream.name,
                fmt::format("{} at {} names no other commit that it has; fetch there if it should", file,
                            (from ? after_ : before_).name)));
            return;
        }
        const Commit newest = upstream.repository.resolve(to->id, option::pin);
        const auto pin = [=](plan::Side& side, const Commit& commit) {
            git::Edits edits = side.edits ? *side.edits : git::Edits();
            git::FileVersion& version = edits[file] = git::version_in(plan::parts_of(side), file);
            std::string text = *version.content();
            Regex(fmt::format(R"(\b(?:{}|{})\b)", escape_in_pattern(from->word), escape_in_pattern(to->word)))
                .replace_all(text, commit.id.c_str());
            version = git::FileVersion::of_text(version.mode, text);
            side.edits = std::make_shared<git::Edits>(std::move(edits));
            side.upstream = {upstream.repository, commit, newest};
            side.name += fmt::format(" with {} at {}", upstream.name, short_id(commit.id));
        };
        const auto describe = [file, name = upstream.name](Culprit& culprit) {
            culprit.repository = name;
            culprit.pinned_in = file;
        };
        enter_commits(upstream.repository, from->id, to->id, {.name = upstream.name, .describe = describe},
                      pin);
    }

    void enter_lists() {
        for (const std::string& file : lists_between(before_, after_)) {
            try {
                if (space_->reads(after_, file)) enter_list(file);
            } catch (const UsageError& error) {
                space_->notes.add(note::not_entered(file, split(error.what(), ';').front()));
            } catch (const Failure& failure) {
                space_->notes.add(note::not_entered(file, split(failure.what(), '\n').front()));
            }
        }
    }

    std::vector<search::Path> paths;

private:
    void enter_commits(const git::Repository& repository, const std::string& from, const std::string& to,
                       const CommitLayer::Role& role,
                       const std::function<void(plan::Side&, const Commit&)>& put) {
        const auto make = [&](search::Point host, search::Point first) {
            CommitLayer::Role own = role;
            own.side_at = [put, base = space_->side_of(host)](const Commit& commit) {
                plan::Side side = base;
                put(side, commit);
                return side;
            };
            own.describe = [describe = role.describe,
                            mover = space_->candidate(points_.b)](Culprit& culprit) {
                culprit.moved_by = mover;
                describe(culprit);
            };
            return std::make_unique<CommitLayer>(*space_, first, repository, from, to, own);
        };
        space_->enter(role.name + from, points_, *oracle_, make, paths);
    }

    void enter_list(const std::string& file) {
        const fs::path home = git::project_root(after_.spec->folder) / fs::path(file).parent_path();
        const auto make = [&](search::Point host, search::Point first) {
            const auto list_of = [&](const plan::Side& side) {
                return packages::read_list(file, std::bind_front(file_of, side),
                                           fs::exists(home) ? home : side.spec->folder);
            };
            PackageLayer::Role role{.base = space_->side_of(host), .describe = describe_list(file)};
            role.base.lock_file = file;
            return std::make_unique<PackageLayer>(*space_, first, list_of(before_), list_of(after_), role);
        };
        space_->enter(file, points_, *oracle_, make, paths);
    }

    // The culprit stays the project's commit, unless it is one of the package's own.
    [[nodiscard]] std::function<void(Culprit&)> describe_list(const std::string& file) const {
        return [file, whole = space_->culprit({.points = points_, .test = TestResult()})](Culprit& culprit) {
            culprit.pinned_in = file;
            if (culprit.kind == CauseKind::commit) {
                culprit.moved_by = whole.candidates.back();
                return;
            }
            culprit.remark = "The runs below differ only in that.";
            culprit.kind = CauseKind::commit;
            culprit.candidates = whole.candidates;
            culprit.parent = whole.parent;
        };
    }

    LayeredSpace* space_;
    search::Oracle* oracle_;
    search::PointPair points_;
    plan::Side before_;
    plan::Side after_;
};

}  // namespace

std::vector<search::Path> paths_of_dependencies(LayeredSpace& space, search::PointPair step,
                                                const std::string& submodule, search::Oracle& oracle) {
    Step moves(space, step, oracle);
    moves.enter_submodules(submodule);
    for (const auto& [file, upstream] : space.upstreams().pins) moves.enter_pin(file, upstream);
    moves.enter_lists();
    return std::move(moves.paths);
}

bool may_move_dependencies(const plan::Side& a, const plan::Side& b) {
    const git::Repository repository = git::Repository::holding(a.spec->folder, "bisect");
    return repository.submodules(a.commit.value_or(Commit()).id) !=
               repository.submodules(b.commit.value_or(Commit()).id) ||
           (b.spec->build.needs_checkout() && !lists_between(a, b).empty());
}

}  // namespace regress::bisect
