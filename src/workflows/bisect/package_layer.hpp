#pragma once

#include <deque>

#include "workflows/bisect/layered_space.hpp"

namespace regress::bisect {

// From one set of packages to another. The first path moves them one by one. Inside a step, those that had to
// move with it are parted from it, then its releases are tried, and then the commits between two of those.
class PackageLayer : public Layer {
public:
    struct Role {
        plan::Side base;  // that gets each point's packages
        std::array<std::string, 2> names{"its old packages", "its new packages"};  // of the ends
        std::function<void(Culprit&)> describe = [](Culprit&) {};
    };

    // Solves the ends. The space outlives it.
    PackageLayer(LayeredSpace& space, search::Point first, const packages::SharedMix& from,
                 const packages::SharedMix& to, Role role);

    [[nodiscard]] search::Path path() const override { return path_; }
    [[nodiscard]] plan::Side side_of(search::Point point) const override;
    [[nodiscard]] Candidate candidate(search::Point point) const override;
    [[nodiscard]] Culprit culprit(const search::Confirmation& cause) const override;
    std::vector<search::Path> inside(search::Segment segment, search::Oracle& oracle) override;

    // Draws the path anew, with the likelier packages first.
    void favour(const Values& chances);

private:
    enum class Made : std::uint8_t { as_an_end, anew, by_moving, by_parting, as_a_release };

    struct Node {
        packages::SharedMix mix;
        Made made;
        std::string label;
        std::string package;  // that the step to it moves
    };

    [[nodiscard]] const Node& node(search::Point point) const { return nodes_.at(point - first_); }
    search::Point add(Node node);

    // The step's own package first.
    [[nodiscard]] std::vector<PackageChange> changes_in(search::PointPair points) const;
    search::Path parted(search::Segment segment, const std::vector<PackageChange>& changes);
    search::Path releases(search::PointPair points, const std::string& name);
    std::vector<search::Path> commits(search::PointPair points, const PackageChange& change,
                                      search::Oracle& oracle);

    LayeredSpace* space_;
    search::Point first_;
    Role role_;
    std::deque<Node> nodes_;  // the ends first
    search::Path path_;
    std::map<search::PointPair, search::Path> paths_inside_;
    std::map<search::PointPair, std::vector<search::Point>> releases_skipped_;
};

}  // namespace regress::bisect
