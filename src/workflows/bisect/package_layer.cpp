#include "workflows/bisect/package_layer.hpp"

#include <algorithm>

#include "packages/lists.hpp"
#include "results/note_kinds.hpp"
#include "util/ranges.hpp"
#include "workflows/bisect/commit_layer.hpp"

namespace regress::bisect {

using packages::SharedMix;

PackageLayer::PackageLayer(LayeredSpace& space, search::Point first, const SharedMix& from,
                           const SharedMix& to, Role role)
    : space_(&space), first_(first), role_(std::move(role)) {
    if (!packages::are_of_one_kind(*from, *to))
        throw OptionError(option::packages, "one end is {}'s and the other {}'s; give two of one kind",
                          from->manager->name(), to->manager->name());
    add({from, Made::as_an_end, role_.names[0]});
    add({to, Made::as_an_end, role_.names[1]});
    favour({});
}

search::Point PackageLayer::add(Node node) {
    nodes_.push_back(std::move(node));
    return first_ + nodes_.size() - 1;
}

void PackageLayer::favour(const Values& chances) {
    // An environment of the user's may hold more than its list tells, and no package must be blamed for that.
    constexpr double weight_of_the_unlisted = 0.05;
    const SharedMix from = nodes_[0].mix;
    const SharedMix to = nodes_[1].mix;
    std::vector<std::string> names = packages::differing(from->solved(), to->solved());
    path_.clear();
    if (names.empty() && from->folder.empty() && to->folder.empty()) return;
    double rest = 1;
    for (const auto& [name, chance] : chances) rest -= chance;
    const auto chance_of = [&](const std::string& name) {
        return chances.contains(name) ? chances.at(name) : 0;
    };
    std::ranges::stable_sort(names, std::greater(), chance_of);
    const auto order = std::make_shared<const packages::MovingOrder>(names);

    path_ = {{first_, 0, 0}};
    if (!from->folder.empty() && !names.empty())
        path_.push_back({add({packages::reinstalled(from), Made::anew, role_.names[0] + ", installed anew"}),
                         0, weight_of_the_unlisted});
    for (std::size_t count = 1; count <= names.size(); ++count) {
        const std::string& name = names[count - 1];
        search::Point point = first_ + 1;
        if (count < names.size()) {
            point = add({packages::moved(from, to, order, count), Made::by_moving,
                         label_of(packages::change_of(name, from->solved(), to->solved())), name});
        } else if (!to->folder.empty()) {
            point = add({packages::reinstalled(to), Made::anew, role_.names[1] + ", installed anew", name});
        } else {
            nodes_[1].package = name;
        }
        path_.push_back({point, 1, rest + chance_of(name) * static_cast<double>(names.size())});
    }
    if (path_.back().point != first_ + 1)
        path_.push_back({first_ + 1, names.empty() ? 1U : 0U, weight_of_the_unlisted});
}

plan::Side PackageLayer::side_of(search::Point point) const {
    plan::Side side = role_.base;
    side.name += (side.name.empty() ? "" : " with ") + node(point).label;
    plan::run_with(node(point).mix, side);
    return side;
}

Candidate PackageLayer::candidate(search::Point point) const {
    return {node(point).label, node(point).label};
}

std::vector<PackageChange> PackageLayer::changes_in(search::PointPair points) const {
    const packages::PackageSet& before = node(points.a).mix->solved();
    const packages::PackageSet& after = node(points.b).mix->solved();
    std::vector<std::string> names = packages::differing(before, after);
    const Node& last = node(points.b).made != Made::as_a_release && node(points.a).made == Made::as_a_release
                           ? node(points.a)
                           : node(points.b);
    std::ranges::stable_partition(names, [&](const std::string& name) { return name == last.package; });
    return transformed(names,
                       [&](const std::string& name) { return packages::change_of(name, before, after); });
}

// The others go first, where they can be solved alone. One whose own step did not work stays with the last.
search::Path PackageLayer::parted(search::Segment segment, const std::vector<PackageChange>& changes) {
    constexpr std::size_t most_tries = 24;
    const search::PointPair points = search::ends_of(segment);
    search::Path path{{points.a, 0, 0}};
    for (const PackageChange& change :
         std::span(changes).subspan(1, std::min(changes.size() - 1, most_tries))) {
        if (segment.size() > 2 && change.name == node(segment[1].point).package) continue;
        const SharedMix before = node(path.back().point).mix;
        const SharedMix mix = packages::moved_alone(before, node(points.b).mix, change.name);
        try {
            if (packages::differing(before->solved(), mix->solved()).empty() ||
                packages::differing(mix->solved(), node(points.b).mix->solved()).empty())
                continue;
        } catch (const Failure&) {
            continue;
        }
        path.push_back({add({mix, Made::by_parting, label_of(change), change.name})});
    }
    path.push_back({points.b, 1, static_cast<double>(path.size())});
    return path;
}

search::Path PackageLayer::releases(search::PointPair points, const std::string& name) {
    const SharedMix from = node(points.a).mix;
    const SharedMix to = node(points.b).mix;
    search::Path path{{points.a, 0, 0}};
    for (const std::string& version : packages::releases_between(from->solved(), to->solved(), name))
        path.push_back({add({packages::with_releases(from, to, {{name, version}}), Made::as_a_release,
                             label_of({name, "", version}), name})});
    path.push_back({points.b});
    return path;
}

std::vector<search::Path> PackageLayer::commits(search::PointPair points, const PackageChange& change,
                                                search::Oracle& oracle) {
    std::vector<search::Path> paths;
    for (const auto& [typed, source] : space_->upstreams().sources) {
        if (packages::name_in(node(points.b).mix->solved(), typed) != change.name || change.from.empty())
            continue;
        const auto from = commit_of_release(change.name, change.from, source.repository);
        const auto to = commit_of_release(change.name, change.to, source.repository);
        if (!from || !to) {
            space_->notes.add(
                note::not_entered(source.name, "it has no tag for " + (from ? change.to : change.from)));
            continue;
        }
        const auto make = [&, &upstream = source](search::Point host, search::Point first) {
            const auto side_at = [base = side_of(host), repository = upstream.repository, newest = *to,
                                  change](const Commit& commit) {
                plan::Side side = base;
                side.upstream = {repository, commit, newest, change.name};
                side.name = fmt::format("{} at {}", change.name, short_id(commit.id));
                return side;
            };
            const auto describe = [outer = role_.describe, name = upstream.name, change](Culprit& culprit) {
                culprit.packages = {change};
                culprit.repository = name;
                outer(culprit);
            };
            return std::make_unique<CommitLayer>(*space_, first, upstream.repository, from->id, to->id,
                                                 CommitLayer::Role{change.name, "", side_at, describe});
        };
        space_->enter(change.name, points, oracle, make, paths);
    }
    return paths;
}

std::vector<search::Path> PackageLayer::inside(search::Segment segment, search::Oracle& oracle) {
    const search::PointPair points = search::ends_of(segment);
    const std::vector<PackageChange> changes = changes_in(points);
    if (changes.empty()) return {};
    // Points between the ends of a segment are those that could not be measured.
    const auto holds = [&](Made made) {
        return std::ranges::any_of(segment.subspan(1, segment.size() - 2), [&](const search::PathStep& step) {
            return node(step.point).made == made;
        });
    };
    if (holds(Made::as_a_release)) {
        releases_skipped_[points] =
            transformed(segment.subspan(1, segment.size() - 2), &search::PathStep::point);
    } else if (!holds(Made::by_parting)) {
        if (!paths_inside_.contains(points)) {
            const bool may_part = changes.size() > 1 && node(points.a).made != Made::by_parting;
            search::Path path = may_part ? parted(segment, changes) : search::Path();
            paths_inside_[points] =
                path.size() > 2 ? std::move(path) : releases(points, changes.front().name);
        }
        if (paths_inside_[points].size() > 2) return {paths_inside_[points]};
    }
    std::vector<search::Path> paths;
    for (const PackageChange& change : changes) append(paths, commits(points, change, oracle));
    return paths;
}

Culprit PackageLayer::culprit(const search::Confirmation& cause) const {
    Culprit culprit{.kind = CauseKind::package,
                    .parent = candidate(cause.points.a),
                    .packages = changes_in(cause.points)};
    const auto named = [](const std::string& label) { return Candidate{label, label}; };
    if (culprit.packages.empty()) {
        const search::Point end =
            node(cause.points.a).made == Made::as_an_end ? cause.points.a : cause.points.b;
        culprit.candidates = {
            named("something in " + node(end).label + " that its list of packages does not show")};
        culprit.remark = "Look for files that were edited there, or packages that were built in another way.";
    } else {
        const PackageChange& change = culprit.packages.front();
        if (releases_skipped_.contains(cause.points))
            culprit.candidates = transformed(releases_skipped_.at(cause.points),
                                             [&](search::Point point) { return candidate(point); });
        culprit.candidates.push_back(named(label_of(change)));
        culprit.parent =
            named(change.from.empty() ? "no " + change.name : label_of({change.name, "", change.from}));
        if (!cause.parts.empty())
            culprit.remark = "The commits between their tags do not make this change alone.";
        if (node(cause.points.a).made == Made::as_an_end && !node(cause.points.a).mix->folder.empty())
            culprit.remark =
                "Its old packages could not be installed anew, so the cause may also be one that their list "
                "does not show.";
    }
    role_.describe(culprit);
    return culprit;
}

}  // namespace regress::bisect
