#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "git/ancestry.hpp"
#include "search/lineage.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/space.hpp"

namespace regress {
namespace {

constexpr const char* deepen = "git fetch --unshallow";

// The commits between two of the project's, or between two of a submodule's.
struct Layer {
    Layer(const Repository& source, const std::string& from, const std::string& to, Branches branches,
          Point first)
        : repository(source),
          ancestry(source, from, to),
          lineage(Graph(ancestry.take_parents()), branches, first),
          ends{lineage.point_of(ancestry.number_of(from).value_or(0)),
               lineage.point_of(ancestry.number_of(to).value_or(0))} {}

    [[nodiscard]] std::optional<Point> merge_base() const {
        const auto base = lineage.graph().merge_base(lineage.node_of(ends.a), lineage.node_of(ends.b));
        return base ? std::optional(lineage.point_of(*base)) : std::nullopt;
    }

    [[nodiscard]] Commit commit_at(Point point) const {
        return repository.resolve(ancestry.id_of(lineage.node_of(point)), "bisect");
    }

    Repository repository;
    Ancestry ancestry;
    Lineage lineage;
    Probe ends;

    // For a submodule: its path, the point in which its commits are tried, and the stretch that moved it.
    std::string path;
    Point host = 0;
    Probe move;
};

class CommitSpace : public Space {
public:
    CommitSpace(const Question& question, const Settings& settings)
        : question_(question), branches_(question.first_parent ? Branches::stay_outside : Branches::enter) {
        const Repository repository = open_repository(settings, "bisect");
        const std::string good = repository.resolve(question.good, "--good").id;
        const std::string bad = repository.resolve(question.bad, "--bad").id;
        layers_.emplace_back(repository, good, bad, branches_, 0);
        require_range(good, bad);
        for (const std::string& skip : question.skips) add_skip(skip);
        if (!question.paths.empty()) favour_paths(good + "..." + bad, settings);
    }

    [[nodiscard]] CauseKind kind() const override { return CauseKind::commit; }
    [[nodiscard]] Line line() const override { return top().lineage.line(top().ends); }

    [[nodiscard]] Side side_of(Point point) const override {
        const Layer& layer = layers_[layer_of(point)];
        if (layer.path.empty()) {
            if (point == layer.ends.a) return side_at(layer.commit_at(point), question_.good);
            return side_at(layer.commit_at(point), point == layer.ends.b ? question_.bad : "");
        }
        Side side = side_of(layer.host);
        side.pins[layer.path] = layer.commit_at(point).id;
        side.name = "commit " + version_of(side);
        return side;
    }

    [[nodiscard]] Candidate candidate(Point point) const override {
        const Layer& layer = layers_[layer_of(point)];
        const Commit commit = layer.commit_at(point);
        return {commit.id, (layer.path.empty() ? "" : layer.path + " ") + short_id(commit.id), commit};
    }

    [[nodiscard]] std::optional<Point> point_at(const std::string& commit) const override {
        return top().ancestry.number_of(commit);
    }

    [[nodiscard]] bool goes_back(Probe probe) const override {
        return layers_[layer_of(probe.a)].lineage.goes_back(probe);
    }

    // A merge's move of a submodule comes from its branch, and is met there.
    std::vector<Line> inside(std::span<const Stop> stretch, Lab& lab) override {
        const Probe probe = ends_of(stretch);
        std::vector<Line> lines = layers_[layer_of(probe.a)].lineage.inside(stretch, lab);
        return lines.empty() && !goes_back(probe) ? submodule_lines(probe, lab) : lines;
    }

    [[nodiscard]] Culprit culprit(const Confirmation& cause) const override {
        const Layer& layer = layers_[layer_of(cause.probe.a)];
        std::vector<Probe> branches = cause.parts;
        std::erase_if(branches, [&](Probe part) { return layer_of(part.a) != layer_of(cause.probe.a); });
        Culprit culprit{.kind = kind(),
                        .parent = candidate(goes_back(cause.probe) ? cause.probe.b : cause.probe.a),
                        .submodule = layer.path};
        for (const Point point : layer.lineage.between(cause.probe, branches))
            culprit.candidates.push_back(candidate(point));
        if (!layer.path.empty()) culprit.moved_by = candidate(layer.move.b);
        if (goes_back(cause.probe)) {
            culprit.remark = "The good commit has this change, and the bad one lacks it.";
        } else if (!branches.empty() && culprit.candidates.size() == 1) {
            culprit.remark = "It is the merge itself: what it brought in does not make this change alone.";
        } else if (branches.size() < cause.parts.size()) {
            culprit.remark = "It moves a submodule, whose commits do not make this change alone.";
        } else if (branches_ == Branches::stay_outside &&
                   layer.lineage.graph().parents(layer.lineage.node_of(cause.probe.b)).size() > 1) {
            culprit.remark = "It is a merge; without --first-parent the search goes inside.";
        }
        return culprit;
    }

private:
    [[nodiscard]] const Layer& top() const { return layers_.front(); }

    [[nodiscard]] std::size_t layer_of(Point point) const {
        const auto starts_after = [&](const Layer& layer) { return layer.lineage.point_of(0) > point; };
        return std::ranges::find_if(layers_, starts_after) - layers_.begin() - 1;
    }

    void require_range(const std::string& good, const std::string& bad) {
        if (good == bad)
            throw UsageError(
                fmt::format("--good and --bad are both {}; give --good an older commit", short_id(good)));
        const auto base = top().merge_base();
        const bool is_cut = top().ancestry.is_cut_short();
        const auto reject = [&](std::string_view advice) {
            throw UsageError(fmt::format("--good {} is not an ancestor of --bad {}; {}", short_id(good),
                                         short_id(bad), advice));
        };
        if (!base && is_cut)
            reject(fmt::format("this clone lacks the commits between them, so run {}", deepen));
        if (!base) reject("they share no history");
        if (base == top().ends.b) reject("swap them: --good is the older commit, whichever is faster");
        if (base != top().ends.a)
            notes.emplace_back(
                "The good commit is no ancestor of the bad one, so the commits on both sides were suspects.");
        if (is_cut)
            notes.push_back(fmt::format(
                "This clone lacks the start of a merged branch; to search it too, run {}.", deepen));
    }

    void add_skip(const std::string& skip) {
        const Repository& repository = top().repository;
        const std::size_t dots = skip.find("..");
        std::vector<std::string> commits;
        if (dots == std::string::npos) {
            commits = {repository.resolve(skip, "--skip").id};
        } else {
            const std::string range = repository.resolve(skip.substr(0, dots), "--skip").id + ".." +
                                      repository.resolve(skip.substr(dots + 2), "--skip").id;
            commits = git_list(repository.place(), {"rev-list", range}, '\n', "list " + skip);
        }
        for (const std::string& commit : commits) {
            if (const auto point = point_at(commit)) skipped.insert(*point);
        }
    }

    void favour_paths(const std::string& range, const Settings& settings) {
        GitPlace place = top().repository.place();
        place.folder = settings.folder;
        std::vector<std::string> words{"rev-list", "--full-history",
                                       question_.first_parent ? "--first-parent" : "--no-merges", range,
                                       "--"};
        words.insert(words.end(), question_.paths.begin(), question_.paths.end());
        std::vector<Node> touching;
        try {
            for (const std::string& commit :
                 git_list(place, words, '\n', "list the commits that touch the paths")) {
                if (const auto point = point_at(commit)) touching.push_back(*point);
            }
        } catch (const Mishap& mishap) {
            throw UsageError(
                fmt::format("the paths after --: give paths within the repository; {}", mishap.what()));
        }
        layers_.front().lineage.favour(touching);
        if (touching.empty())
            notes.push_back(fmt::format("No commit in the range touches {}, so all were suspected alike.",
                                        join(question_.paths, " or ")));
    }

    [[nodiscard]] std::vector<Part> parts_at(Point point) const {
        const Side side = side_of(point);
        return parts_of(top().repository, side.commit.value_or(Commit()).id, side.pins);
    }

    std::vector<Line> submodule_lines(Probe move, Lab& lab) {
        const std::string own_path = layers_[layer_of(move.a)].path;
        const std::vector<Part> before = parts_at(move.a);
        std::vector<Line> lines;
        std::string entered;
        for (const Part& after : parts_at(move.b)) {
            const auto old = std::ranges::find(before, after.path, &Part::path);
            const bool is_nested = !entered.empty() && lies_in(after.path, entered);
            if (lies_in(own_path, after.path) || is_nested || old == before.end() ||
                old->commit == after.commit)
                continue;
            if (!after.repository || !after.repository->find(old->commit)) continue;
            entered = after.path;
            const auto line_in = [&](Point host) {
                return line_of(submodule(*after.repository, *old, after.commit, host, move));
            };
            // A newer library usually serves an older project. Failing that, it may be the other way round.
            Line line = line_in(move.a);
            if (line.size() < 2) continue;
            if (!lab.build(line.back().point) && lab.build(line_in(move.b).front().point))
                line = line_in(move.b);
            lines.push_back(std::move(line));
        }
        return lines;
    }

    // Only what the submodule gained: whatever it lost is the doing of the commit that moved it.
    static Line line_of(const Layer& layer) {
        const auto base = layer.merge_base();
        return base ? layer.lineage.line({*base, layer.ends.b}) : Line();
    }

    const Layer& submodule(const Repository& repository, const Part& old, const std::string& commit,
                           Point host, Probe move) {
        for (const Layer& layer : layers_) {
            if (layer.path == old.path && layer.host == host && layer.move == move) return layer;
        }
        const Lineage& last = layers_.back().lineage;
        Layer& layer = layers_.emplace_back(repository, old.commit, commit, branches_,
                                            last.point_of(last.graph().size()));
        layer.path = old.path;
        layer.host = host;
        layer.move = move;
        return layer;
    }

    Question question_;
    Branches branches_;
    std::deque<Layer> layers_;  // the project's first
};

}  // namespace

std::unique_ptr<Space> commit_space(const Question& question, const Settings& settings) {
    return std::make_unique<CommitSpace>(question, settings);
}

}  // namespace regress
