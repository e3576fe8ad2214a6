#include <fmt/core.h>

#include "git/patches.hpp"
#include "results/note_kinds.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/commit_layer.hpp"
#include "workflows/bisect/dependencies.hpp"

namespace regress::bisect {
namespace {

constexpr const char* deepen = "git fetch --unshallow";

class CommitSpace : public LayeredSpace {
public:
    CommitSpace(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec)
        : LayeredSpace(request, spec),
          repository_(git::Repository::holding(spec.sides.front().folder, "bisect")),
          good_(repository_.resolve(request.good, option::good)),
          bad_(repository_.resolve(request.bad, option::bad)) {
        add([&](search::Point first) {
            auto layer = std::make_unique<CommitLayer>(
                *this, first, repository_, good_.id, bad_.id,
                CommitLayer::Role{.side_at = std::bind_front(&CommitSpace::side_at, this)});
            top_ = layer.get();
            return layer;
        });
        require_range(good_.id, bad_.id);
        require_pins();
        notes.add(plan::notes_on_patches(side_at(good_), side_at(bad_)));
        for (const std::string& skip : request.skips) add_skip(skip);
        if (!request.paths.empty()) favour_paths(good_.id + "..." + bad_.id);
    }

    [[nodiscard]] CauseKind kind() const override { return CauseKind::commit; }

    [[nodiscard]] std::optional<search::Point> point_at(const std::string& commit) const override {
        return top_->ancestry().number_of(commit);
    }

    void favour(const Values& chances) override {
        std::map<search::Node, double> of_nodes;
        for (const auto& [commit, chance] : chances) {
            if (const auto point = point_at(commit)) of_nodes[*point] = chance;
        }
        top_->paths().favour(of_nodes);
    }

    [[nodiscard]] bool is_one_commit() const override {
        return repository_.find(bad_.id + "^").value_or(Commit()).id == good_.id &&
               !repository_.find(bad_.id + "^2") && !may_move_dependencies(side_at(good_), side_at(bad_));
    }

    // A patch that stops applying may be all that a commit has done.
    [[nodiscard]] Culprit culprit(const search::Confirmation& cause) const override {
        Culprit culprit = LayeredSpace::culprit(cause);
        for (const fs::path& patch : spec().sides.front().build.patches) {
            const auto has_it = [&](search::Point point) {
                return is_patched(patch, side_of(point).commit.value_or(bad_));
            };
            if (has_it(cause.points.a) == has_it(cause.points.b)) continue;
            culprit.remark += fmt::format("{}{} applies only {} it, so the change may be that patch's.",
                                          culprit.remark.empty() ? "" : " ", patch.filename().string(),
                                          has_it(cause.points.a) ? "before" : "after");
        }
        return culprit;
    }

private:
    [[nodiscard]] plan::Side side_at(const Commit& commit) const {
        plan::Side side = side_named("commit " + short_id(commit.id));
        side.commit = commit;
        if (request().side_at) side.spec = request().side_at(spec(), commit.id);
        side.is_private = true;
        if (commit.id == good_.id || commit.id == bad_.id)
            side.revision = commit.id == good_.id ? request().good : request().bad;
        return side;
    }

    [[nodiscard]] bool is_patched(const fs::path& patch, const Commit& commit) const {
        return git::fit_of(patch, repository_, commit.id) != git::PatchFit::conflicts;
    }

    void require_pins() const {
        for (const auto& [file, upstream] : upstreams().pins) {
            const auto lacks_it = [&, &name = file](const Commit& end) {
                return git::version_in(git::parts_of(repository_, end.id), name).mode ==
                       git::FileMode::absent;
            };
            if (lacks_it(good_) && lacks_it(bad_))
                throw OptionError(option::pin,
                                  "neither end has the file '{}'; name the one that holds the commit's id",
                                  file);
        }
    }

    void require_range(const std::string& good, const std::string& bad) {
        if (good == bad)
            throw OptionError(option::good, " and --bad are both {}; give --good an older commit",
                              short_id(good));
        const auto base = top_->merge_base();
        const bool is_cut = top_->ancestry().is_cut_short();
        const auto reject = [&](std::string_view advice) {
            throw OptionError(option::good, " {} is not an ancestor of --bad {}; {}", short_id(good),
                              short_id(bad), advice);
        };
        if (!base && is_cut)
            reject(fmt::format("this clone lacks the commits between them, so run {}", deepen));
        if (!base) reject("they share no history");
        if (base == top_->ends().b) reject("swap them: --good is the older commit, whichever is faster");
        if (base != top_->ends().a) notes.add(note::no_ancestor());
        if (is_cut) notes.add(note::branch_cut_short(deepen));
    }

    void add_skip(const std::string& skip) {
        const std::size_t dots = skip.find("..");
        std::vector<std::string> commits;
        if (dots == std::string::npos) {
            commits = {repository_.resolve(skip, option::skip).id};
        } else {
            const std::string range = repository_.resolve(skip.substr(0, dots), option::skip).id + ".." +
                                      repository_.resolve(skip.substr(dots + 2), option::skip).id;
            commits = git::git_list(repository_.place(), {"rev-list", range}, '\n', "list " + skip);
        }
        for (const std::string& commit : commits) {
            if (const auto point = point_at(commit)) skipped.insert(*point);
        }
    }

    void favour_paths(const std::string& range) {
        git::GitPlace place = repository_.place();
        place.folder = spec().sides.front().folder;
        std::vector<std::string> words{"rev-list", "--full-history",
                                       request().first_parent ? "--first-parent" : "--no-merges", range,
                                       "--"};
        append(words, request().paths);
        std::vector<search::Node> touching;
        try {
            for (const std::string& commit :
                 git::git_list(place, words, '\n', "list the commits that touch the paths")) {
                if (const auto point = point_at(commit)) touching.push_back(*point);
            }
        } catch (const TransientFailure& transient) {
            throw UsageError("the paths after --: give paths within the repository; {}", transient.what());
        }
        top_->paths().favour(touching);
        if (touching.empty()) notes.add(note::paths_untouched(join(request().paths, " or ")));
    }

    git::Repository repository_;
    Commit good_;
    Commit bad_;
    CommitLayer* top_ = nullptr;
};

}  // namespace

std::unique_ptr<SearchSpace> commit_space(const settings::BisectOptions& request,
                                          const settings::BenchmarkSpec& spec) {
    return std::make_unique<CommitSpace>(request, spec);
}

}  // namespace regress::bisect
