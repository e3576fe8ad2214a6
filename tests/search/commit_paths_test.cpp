#include "search/commit_paths.hpp"

#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::search;
using Points = std::vector<Point>;

namespace {

// 1 is on the main path, 2 and 3 on a branch that 4 merges.
CommitPaths merged(Branches branches) {
    return {Graph({{}, {0}, {0}, {2}, {1, 3}, {4}}), branches};
}

Points points_of(const Path& path) {
    Points points;
    for (const PathStep& step : path) points.push_back(step.point);
    return points;
}

}  // namespace

TEST_CASE("a path follows first parents and weighs a merge by what it brings") {
    const Path path = merged(Branches::enter).path({0, 5});
    CHECK(points_of(path) == Points{0, 1, 4, 5});
    CHECK(path[2].suspects == 3);
    CHECK(merged(Branches::stay_outside).path({0, 5})[2].suspects == 1);
}

TEST_CASE("a good commit that came in through a merge is reached through it") {
    CHECK(points_of(merged(Branches::enter).path({2, 5})) == Points{2, 3, 4, 5});
    CHECK(points_of(merged(Branches::stay_outside).path({2, 5})) == Points{2, 4, 5});
}

TEST_CASE("the path from a commit that is no ancestor goes back to the merge base") {
    const CommitPaths paths = merged(Branches::enter);
    CHECK(points_of(paths.path({3, 1})) == Points{3, 2, 0, 1});
    CHECK(paths.goes_back({3, 2}));
    CHECK_FALSE(paths.goes_back({3, 1}));
    CHECK(paths.between({3, 2}) == Points{3});
}

TEST_CASE("a merge's candidates leave out the part of its branch that was judged") {
    const std::vector<PointPair> judged{{2, 3}};
    CHECK(merged(Branches::enter).between({1, 4}) == Points{2, 3, 4});
    CHECK(merged(Branches::enter).between({1, 4}, judged) == Points{2, 4});
}
