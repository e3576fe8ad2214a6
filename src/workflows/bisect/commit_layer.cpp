#include "workflows/bisect/commit_layer.hpp"

#include <algorithm>

#include "git/reverts.hpp"
#include "workflows/bisect/dependencies.hpp"

namespace regress::bisect {

CommitLayer::CommitLayer(LayeredSpace& space, search::Point first, const git::Repository& repository,
                         const std::string& from, const std::string& to, Role role)
    : space_(&space),
      repository_(repository),
      ancestry_(repository, from, to),
      paths_(search::Graph(ancestry_.take_parents()),
             space.request().first_parent ? search::Branches::stay_outside : search::Branches::enter, first),
      ends_{paths_.point_of(ancestry_.number_of(from).value_or(0)),
            paths_.point_of(ancestry_.number_of(to).value_or(0))},
      role_(std::move(role)) {}

std::optional<search::Point> CommitLayer::merge_base() const {
    const auto base = paths_.graph().merge_base(paths_.node_of(ends_.a), paths_.node_of(ends_.b));
    return base ? std::optional(paths_.point_of(*base)) : std::nullopt;
}

Commit CommitLayer::commit_at(search::Point point) const {
    return repository_.resolve(ancestry_.id_of(paths_.node_of(point)), "bisect");
}

// Of another repository, only what it gained: whatever it lost is the doing of the step that moved it.
search::Path CommitLayer::path() const {
    if (role_.name.empty()) return paths_.path(ends_);
    const auto base = merge_base();
    return base ? paths_.path({*base, ends_.b}) : search::Path();
}

Candidate CommitLayer::candidate(search::Point point) const {
    const Commit commit = commit_at(point);
    return {commit.id, (role_.name.empty() ? "" : role_.name + " ") + short_id(commit.id), commit};
}

// A merge's move of a dependency comes from its branch, and is met there.
std::vector<search::Path> CommitLayer::inside(search::Segment segment, search::Oracle& oracle) {
    const search::PointPair points = search::ends_of(segment);
    std::vector<search::Path> found = paths_.inside(segment, oracle);
    if (!found.empty() || goes_back(points) || side_of(points.a).upstream) return found;
    return paths_of_dependencies(*space_, points, role_.submodule, oracle);
}

std::vector<search::PointPair> CommitLayer::may_undo(search::PointPair cause, search::Segment later) {
    if (goes_back(cause)) return {};
    const auto id_of = [&](search::Point point) { return ancestry_.id_of(paths_.node_of(point)); };
    std::vector<search::PointPair> hints;
    const auto leaves_branch = [&](const search::PathStep& before, const search::PathStep& step) {
        const std::vector<search::Node>& parents = paths_.graph().parents(paths_.node_of(step.point));
        return parents.size() > 1 && parents.front() != paths_.node_of(before.point);
    };
    try {
        // Git lists one line of first parents at a time.
        for (auto first = later.begin(); first != later.end();) {
            const auto last =
                std::min(std::adjacent_find(first, later.end(), leaves_branch), later.end() - 1);
            for (const std::string& commit : git::possible_reverts(
                     repository_, id_of(cause.a), id_of(cause.b), id_of(first->point), id_of(last->point))) {
                const auto node = ancestry_.number_of(commit);
                const auto step =
                    node ? std::ranges::find(later, paths_.point_of(*node), &search::PathStep::point)
                         : later.end();
                if (step != later.begin() && step != later.end())
                    hints.push_back({std::prev(step)->point, step->point});
            }
            first = last + 1;
        }
    } catch (const TransientFailure&) {
        return {};  // the measurements may still show a drop
    }
    return hints;
}

Culprit CommitLayer::culprit(const search::Confirmation& cause) const {
    std::vector<search::PointPair> branches = cause.parts;
    std::erase_if(branches, [&](search::PointPair part) { return &space_->layer_of(part.a) != this; });
    Culprit culprit{.parent = candidate(goes_back(cause.points) ? cause.points.b : cause.points.a),
                    .submodule = role_.submodule};
    for (const search::Point point : paths_.between(cause.points, branches))
        culprit.candidates.push_back(candidate(point));
    role_.describe(culprit);
    if (goes_back(cause.points)) {
        culprit.remark = "The good commit has this change, and the bad one lacks it.";
    } else if (!branches.empty() && culprit.candidates.size() == 1) {
        culprit.remark = "It is the merge itself: what it brought in does not make this change alone.";
    } else if (branches.size() < cause.parts.size()) {
        culprit.remark = "It moves a submodule or another dependency, which does not make this change alone.";
    } else if (space_->request().first_parent &&
               paths_.graph().parents(paths_.node_of(cause.points.b)).size() > 1) {
        culprit.remark = "It is a merge; without --first-parent the search goes inside.";
    }
    return culprit;
}

}  // namespace regress::bisect
