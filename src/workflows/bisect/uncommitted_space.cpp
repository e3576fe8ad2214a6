#include "git/changes.hpp"
#include "git/repository.hpp"
#include "workflows/bisect/search_space.hpp"

namespace regress::bisect {
namespace {

// One step, from HEAD to the working tree.
class UncommittedSpace : public SearchSpace {
public:
    UncommittedSpace(const settings::BenchmarkSpec& spec, Commit head)
        : SearchSpace(spec), head_(std::move(head)) {}

    [[nodiscard]] CauseKind kind() const override { return CauseKind::commit; }
    [[nodiscard]] search::Path path() const override { return search::numbered_path(1); }

    [[nodiscard]] plan::Side side_of(search::Point point) const override {
        plan::Side side = side_named(point == 0 ? "commit " + short_id(head_.id) : "the uncommitted work");
        side.is_private = true;
        if (point == 0) side.commit = head_;
        return side;
    }

    [[nodiscard]] Candidate candidate(search::Point point) const override {
        return point == 0 ? Candidate{head_.id, short_id(head_.id), head_}
                          : Candidate{side_of(point).name, side_of(point).name};
    }

    [[nodiscard]] Culprit culprit(const search::Confirmation& /*cause*/) const override {
        return {.candidates = {candidate(1)}, .parent = candidate(0)};
    }

private:
    Commit head_;
};

}  // namespace

std::unique_ptr<SearchSpace> uncommitted_space(const settings::BisectOptions& request,
                                               const settings::BenchmarkSpec& spec) {
    const git::Repository repository = git::Repository::holding(spec.sides.front().folder, "bisect");
    const Commit good = repository.resolve(request.good, option::good);
    const bool has_no_commits = good.id == repository.resolve(request.bad, option::bad).id &&
                                good.id == repository.resolve("HEAD", option::bad).id;
    if (!has_no_commits || git::Changes::in_working_tree(repository, good.id).size() == 0) return nullptr;
    return std::make_unique<UncommittedSpace>(spec, good);
}

}  // namespace regress::bisect
