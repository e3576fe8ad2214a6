#pragma once

#include "git/changes.hpp"
#include "search/smallest_set.hpp"
#include "workflows/bisect/search_space.hpp"

namespace regress::bisect {

// A culprit's parent with some of the culprit's hunks. Points are made as the search asks for them.
class HunkSpace : public SearchSpace {
public:
    static constexpr search::PointPair ends{0, 1};  // the parent and the culprit

    HunkSpace(const settings::BenchmarkSpec& spec, plan::Side parent, plan::Side culprit,
              double seconds_a_pair);

    [[nodiscard]] const git::Changes& changes() const { return changes_; }
    [[nodiscard]] search::MemberSet all_hunks() const;
    [[nodiscard]] std::vector<search::MemberSet> hunks_by_file() const;

    search::Point point_of(const search::MemberSet& hunks);
    // Any other side that is to be measured.
    search::Point point_of(plan::Side side);

    [[nodiscard]] CauseKind kind() const override { return CauseKind::switches; }
    [[nodiscard]] search::Path path() const override { return search::numbered_path(ends.b); }
    [[nodiscard]] plan::Side side_of(search::Point point) const override { return sides_.at(point); }
    [[nodiscard]] Candidate candidate(search::Point point) const override;
    [[nodiscard]] Culprit culprit(const search::Confirmation& /*cause*/) const override { return {}; }

    // Builds that differ only in compiled sources are the same if they linked the same code.
    [[nodiscard]] std::string digest_of(search::Point point, const build::BuildTree& tree) const override;

private:
    std::vector<plan::Side> sides_;
    double time_limit_;
    git::Changes changes_;
    std::map<search::MemberSet, search::Point> points_;
};

}  // namespace regress::bisect
