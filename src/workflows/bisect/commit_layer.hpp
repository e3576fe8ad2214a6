#pragma once

#include "git/ancestry.hpp"
#include "search/commit_paths.hpp"
#include "workflows/bisect/layered_space.hpp"

namespace regress::bisect {

// The commits between two of one repository.
class CommitLayer : public Layer {
public:
    // How they take part in the project.
    struct Role {
        std::string name;       // that stands before each id; empty for the project's own
        std::string submodule;  // the path, if they are one's
        std::function<plan::Side(const Commit&)> side_at;
        std::function<void(Culprit&)> describe = [](Culprit&) {};
    };

    // The space outlives it.
    CommitLayer(LayeredSpace& space, search::Point first, const git::Repository& repository,
                const std::string& from, const std::string& to, Role role);

    [[nodiscard]] search::Path path() const override;
    [[nodiscard]] plan::Side side_of(search::Point point) const override {
        return role_.side_at(commit_at(point));
    }
    [[nodiscard]] Candidate candidate(search::Point point) const override;
    [[nodiscard]] bool goes_back(search::PointPair points) const override { return paths_.goes_back(points); }
    [[nodiscard]] Culprit culprit(const search::Confirmation& cause) const override;
    std::vector<search::Path> inside(search::Segment segment, search::Oracle& oracle) override;
    std::vector<search::PointPair> may_undo(search::PointPair cause, search::Segment later) override;

    [[nodiscard]] const git::Ancestry& ancestry() const { return ancestry_; }
    [[nodiscard]] search::CommitPaths& paths() { return paths_; }
    [[nodiscard]] search::PointPair ends() const { return ends_; }
    [[nodiscard]] std::optional<search::Point> merge_base() const;

private:
    [[nodiscard]] Commit commit_at(search::Point point) const;

    LayeredSpace* space_;
    git::Repository repository_;
    git::Ancestry ancestry_;
    search::CommitPaths paths_;
    search::PointPair ends_;
    Role role_;
};

}  // namespace regress::bisect
