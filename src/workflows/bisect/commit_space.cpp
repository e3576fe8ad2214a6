#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "git/ancestry.hpp"
#include "git/reverts.hpp"
#include "results/note_kinds.hpp"
#include "search/commit_paths.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/search_space.hpp"

namespace regress::bisect {
namespace {

constexpr const char* deepen = "git fetch --unshallow";

// The commits between two of the project's, or between two of a submodule's.
struct Layer {
    Layer(const git::Repository& source, const std::string& from, const std::string& to,
          search::Branches branches, search::Point first)
        : repository(source),
          ancestry(source, from, to),
          paths(search::Graph(ancestry.take_parents()), branches, first),
          ends{paths.point_of(ancestry.number_of(from).value_or(0)),
               paths.point_of(ancestry.number_of(to).value_or(0))} {}

    [[nodiscard]] std::optional<search::Point> merge_base() const {
        const auto base = paths.graph().merge_base(paths.node_of(ends.a), paths.node_of(ends.b));
        return base ? std::optional(paths.point_of(*base)) : std::nullopt;
    }

    [[nodiscard]] Commit commit_at(search::Point point) const {
        return repository.resolve(ancestry.id_of(paths.node_of(point)), "bisect");
    }

    git::Repository repository;
    git::Ancestry ancestry;
    search::CommitPaths paths;
    search::PointPair ends;

    // For a submodule: its path, the point in which its commits are tried, and the segment that moved it.
    std::string submodule_path;
    search::Point host = 0;
    search::PointPair move;
};

class CommitSpace : public SearchSpace {
public:
    CommitSpace(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec)
        : SearchSpace(spec),
          request_(request),
          branches_(request.first_parent ? search::Branches::stay_outside : search::Branches::enter) {
        const git::Repository repository = git::Repository::holding(spec.sides.front().folder, "bisect");
        const std::string good = repository.resolve(request.good, option::good).id;
        const std::string bad = repository.resolve(request.bad, option::bad).id;
        layers_.emplace_back(repository, good, bad, branches_, 0);
        require_range(good, bad);
        for (const std::string& skip : request.skips) add_skip(skip);
        if (!request.paths.empty()) favour_paths(good + "..." + bad);
    }

    [[nodiscard]] CauseKind kind() const override { return CauseKind::commit; }
    [[nodiscard]] search::Path path() const override { return top().paths.path(top().ends); }

    [[nodiscard]] plan::Side side_of(search::Point point) const override {
        const Layer& layer = layers_[layer_of(point)];
        if (layer.submodule_path.empty()) {
            const Commit commit = layer.commit_at(point);
            plan::Side side = side_named("commit " + short_id(commit.id));
            side.commit = commit;
            if (request_.side_at) side.spec = request_.side_at(spec(), commit.id);
            side.is_private = true;
            if (point == layer.ends.a || point == layer.ends.b)
                side.revision = point == layer.ends.a ? request_.good : request_.bad;
            return side;
        }
        plan::Side side = side_of(layer.host);
        side.pins[layer.submodule_path] = layer.commit_at(point).id;
        side.name = "commit " + plan::version_of(side);
        return side;
    }

    [[nodiscard]] Candidate candidate(search::Point point) const override {
        const Layer& layer = layers_[layer_of(point)];
        const Commit commit = layer.commit_at(point);
        return {commit.id,
                (layer.submodule_path.empty() ? "" : layer.submodule_path + " ") + short_id(commit.id),
                commit};
    }

    [[nodiscard]] std::optional<search::Point> point_at(const std::string& commit) const override {
        return top().ancestry.number_of(commit);
    }

    void favour(const Values& chances) override {
        std::map<search::Node, double> of_nodes;
        for (const auto& [commit, chance] : chances) {
            if (const auto point = point_at(commit)) of_nodes[*point] = chance;
        }
        layers_.front().paths.favour(of_nodes);
    }

    [[nodiscard]] bool is_one_commit() const override {
        const git::Repository& repository = top().repository;
        const std::string good = top().commit_at(top().ends.a).id;
        const std::string bad = top().commit_at(top().ends.b).id;
        return repository.find(bad + "^").value_or(Commit()).id == good && !repository.find(bad + "^2") &&
               repository.submodules(good) == repository.submodules(bad);
    }

    [[nodiscard]] bool goes_back(search::PointPair points) const override {
        return layers_[layer_of(points.a)].paths.goes_back(points);
    }

    // A merge's move of a submodule comes from its branch, and is met there.
    std::vector<search::Path> inside(std::span<const search::PathStep> segment,
                                     search::Oracle& oracle) override {
        const search::PointPair points = search::ends_of(segment);
        std::vector<search::Path> found = layers_[layer_of(points.a)].paths.inside(segment, oracle);
        return found.empty() && !goes_back(points) ? submodule_paths(points, oracle) : found;
    }

    std::vector<search::PointPair> may_undo(search::PointPair cause,
                                            std::span<const search::PathStep> later) override {
        const Layer& layer = layers_[layer_of(cause.a)];
        if (layer_of(later.front().point) != layer_of(cause.a) || goes_back(cause)) return {};
        const auto id_of = [&](search::Point point) {
            return layer.ancestry.id_of(layer.paths.node_of(point));
        };
        std::vector<search::PointPair> hints;
        const auto leaves_branch = [&](const search::PathStep& before, const search::PathStep& step) {
            const std::vector<search::Node>& parents =
                layer.paths.graph().parents(layer.paths.node_of(step.point));
            return parents.size() > 1 && parents.front() != layer.paths.node_of(before.point);
        };
        try {
            // Git lists one line of first parents at a time.
            for (auto first = later.begin(); first != later.end();) {
                const auto last =
                    std::min(std::adjacent_find(first, later.end(), leaves_branch), later.end() - 1);
                for (const std::string& commit :
                     git::possible_reverts(layer.repository, id_of(cause.a), id_of(cause.b),
                                           id_of(first->point), id_of(last->point))) {
                    const auto node = layer.ancestry.number_of(commit);
                    const auto step =
                        node ? std::ranges::find(later, layer.paths.point_of(*node), &search::PathStep::point)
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

    [[nodiscard]] Culprit culprit(const search::Confirmation& cause) const override {
        const Layer& layer = layers_[layer_of(cause.points.a)];
        std::vector<search::PointPair> branches = cause.parts;
        std::erase_if(branches,
                      [&](search::PointPair part) { return layer_of(part.a) != layer_of(cause.points.a); });
        Culprit culprit{.kind = kind(),
                        .parent = candidate(goes_back(cause.points) ? cause.points.b : cause.points.a),
                        .submodule = layer.submodule_path};
        for (const search::Point point : layer.paths.between(cause.points, branches))
            culprit.candidates.push_back(candidate(point));
        if (!layer.submodule_path.empty()) culprit.moved_by = candidate(layer.move.b);
        if (goes_back(cause.points)) {
            culprit.remark = "The good commit has this change, and the bad one lacks it.";
        } else if (!branches.empty() && culprit.candidates.size() == 1) {
            culprit.remark = "It is the merge itself: what it brought in does not make this change alone.";
        } else if (branches.size() < cause.parts.size()) {
            culprit.remark = "It moves a submodule, whose commits do not make this change alone.";
        } else if (branches_ == search::Branches::stay_outside &&
                   layer.paths.graph().parents(layer.paths.node_of(cause.points.b)).size() > 1) {
            culprit.remark = "It is a merge; without --first-parent the search goes inside.";
        }
        return culprit;
    }

private:
    [[nodiscard]] const Layer& top() const { return layers_.front(); }

    [[nodiscard]] std::size_t layer_of(search::Point point) const {
        const auto starts_after = [&](const Layer& layer) { return layer.paths.point_of(0) > point; };
        return std::ranges::find_if(layers_, starts_after) - layers_.begin() - 1;
    }

    void require_range(const std::string& good, const std::string& bad) {
        if (good == bad)
            throw OptionError(option::good, " and --bad are both {}; give --good an older commit",
                              short_id(good));
        const auto base = top().merge_base();
        const bool is_cut = top().ancestry.is_cut_short();
        const auto reject = [&](std::string_view advice) {
            throw OptionError(option::good, " {} is not an ancestor of --bad {}; {}", short_id(good),
                              short_id(bad), advice);
        };
        if (!base && is_cut)
            reject(fmt::format("this clone lacks the commits between them, so run {}", deepen));
        if (!base) reject("they share no history");
        if (base == top().ends.b) reject("swap them: --good is the older commit, whichever is faster");
        if (base != top().ends.a) notes.add(note::no_ancestor());
        if (is_cut) notes.add(note::branch_cut_short(deepen));
    }

    void add_skip(const std::string& skip) {
        const git::Repository& repository = top().repository;
        const std::size_t dots = skip.find("..");
        std::vector<std::string> commits;
        if (dots == std::string::npos) {
            commits = {repository.resolve(skip, option::skip).id};
        } else {
            const std::string range = repository.resolve(skip.substr(0, dots), option::skip).id + ".." +
                                      repository.resolve(skip.substr(dots + 2), option::skip).id;
            commits = git::git_list(repository.place(), {"rev-list", range}, '\n', "list " + skip);
        }
        for (const std::string& commit : commits) {
            if (const auto point = point_at(commit)) skipped.insert(*point);
        }
    }

    void favour_paths(const std::string& range) {
        git::GitPlace place = top().repository.place();
        place.folder = spec().sides.front().folder;
        std::vector<std::string> words{"rev-list", "--full-history",
                                       request_.first_parent ? "--first-parent" : "--no-merges", range, "--"};
        append(words, request_.paths);
        std::vector<search::Node> touching;
        try {
            for (const std::string& commit :
                 git::git_list(place, words, '\n', "list the commits that touch the paths")) {
                if (const auto point = point_at(commit)) touching.push_back(*point);
            }
        } catch (const TransientFailure& transient) {
            throw UsageError("the paths after --: give paths within the repository; {}", transient.what());
        }
        layers_.front().paths.favour(touching);
        if (touching.empty()) notes.add(note::paths_untouched(join(request_.paths, " or ")));
    }

    [[nodiscard]] std::vector<git::Part> parts_at(search::Point point) const {
        const plan::Side side = side_of(point);
        return git::parts_of(top().repository, side.commit.value_or(Commit()).id, side.pins);
    }

    std::vector<search::Path> submodule_paths(search::PointPair move, search::Oracle& oracle) {
        const std::string own_submodule = layers_[layer_of(move.a)].submodule_path;
        const std::vector<git::Part> before = parts_at(move.a);
        std::vector<search::Path> found;
        std::string entered;
        for (const git::Part& after : parts_at(move.b)) {
            const auto old = std::ranges::find(before, after.path, &git::Part::path);
            const bool is_nested = !entered.empty() && lies_in(after.path, entered);
            if (lies_in(own_submodule, after.path) || is_nested || old == before.end() ||
                old->commit == after.commit)
                continue;
            if (!after.repository || !after.repository->find(old->commit)) continue;
            entered = after.path;
            const auto path_in = [&](search::Point host) {
                return path_of(submodule(*after.repository, *old, after.commit, host, move));
            };
            // A newer library usually serves an older project. Failing that, it may be the other way round.
            search::Path path = path_in(move.a);
            if (path.size() < 2) continue;
            if (!oracle.build(path.back().point) && oracle.build(path_in(move.b).front().point))
                path = path_in(move.b);
            found.push_back(std::move(path));
        }
        return found;
    }

    // Only what the submodule gained: whatever it lost is the doing of the commit that moved it.
    static search::Path path_of(const Layer& layer) {
        const auto base = layer.merge_base();
        return base ? layer.paths.path({*base, layer.ends.b}) : search::Path();
    }

    const Layer& submodule(const git::Repository& repository, const git::Part& old, const std::string& commit,
                           search::Point host, search::PointPair move) {
        for (const Layer& layer : layers_) {
            if (layer.submodule_path == old.path && layer.host == host && layer.move == move) return layer;
        }
        const search::CommitPaths& last = layers_.back().paths;
        Layer& layer = layers_.emplace_back(repository, old.commit, commit, branches_,
                                            last.point_of(last.graph().size()));
        layer.submodule_path = old.path;
        layer.host = host;
        layer.move = move;
        return layer;
    }

    settings::BisectOptions request_;
    search::Branches branches_;
    std::deque<Layer> layers_;  // the project's first
};

}  // namespace

std::unique_ptr<SearchSpace> commit_space(const settings::BisectOptions& request,
                                          const settings::BenchmarkSpec& spec) {
    return std::make_unique<CommitSpace>(request, spec);
}

}  // namespace regress::bisect
