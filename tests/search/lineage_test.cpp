#include "search/lineage.hpp"

#include "tests/support/catch.hpp"

using namespace regress;
using Points = std::vector<Point>;

namespace {

// 1 is on the main line, 2 and 3 on a branch that 4 merges.
Lineage merged(Branches branches) {
    return {Graph({{}, {0}, {0}, {2}, {1, 3}, {4}}), branches};
}

Points points_of(const Line& line) {
    Points points;
    for (const Stop& stop : line) points.push_back(stop.point);
    return points;
}

}  // namespace

TEST_CASE("a line follows first parents and weighs a merge by what it brings") {
    const Line line = merged(Branches::enter).line({0, 5});
    CHECK(points_of(line) == Points{0, 1, 4, 5});
    CHECK(line[2].suspects == 3);
    CHECK(merged(Branches::stay_outside).line({0, 5})[2].suspects == 1);
}

TEST_CASE("a good commit that came in through a merge is reached through it") {
    CHECK(points_of(merged(Branches::enter).line({2, 5})) == Points{2, 3, 4, 5});
    CHECK(points_of(merged(Branches::stay_outside).line({2, 5})) == Points{2, 4, 5});
}

TEST_CASE("the line from a commit that is no ancestor goes back to the merge base") {
    const Lineage lineage = merged(Branches::enter);
    CHECK(points_of(lineage.line({3, 1})) == Points{3, 2, 0, 1});
    CHECK(lineage.goes_back({3, 2}));
    CHECK_FALSE(lineage.goes_back({3, 1}));
    CHECK(lineage.between({3, 2}) == Points{3});
}

TEST_CASE("a merge's candidates leave out the part of its branch that was judged") {
    const std::vector<Probe> judged{{2, 3}};
    CHECK(merged(Branches::enter).between({1, 4}) == Points{2, 3, 4});
    CHECK(merged(Branches::enter).between({1, 4}, judged) == Points{2, 4});
}
