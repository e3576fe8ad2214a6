#include "search/switch_sets.hpp"

#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::search;
using namespace regress::stats;
using Set = SwitchSets::Set;

namespace {

// Each harmful set that is wholly on costs 20%.
class Switchboard : public simulation::Programs {
public:
    Switchboard(const simulation::History& history, const SwitchSets& sets, std::set<Set> harmful,
                Random& random)
        : Programs(history, simulation::noise_named("quiet").start(random.next()), 6000, random),
          sets_(&sets),
          harmful_(std::move(harmful)) {}

protected:
    double factor(Point point) override {
        double product = 1;
        for (const Set& set : harmful_) product *= std::ranges::includes(sets_->set_of(point), set) ? 1.2 : 1;
        return product;
    }

private:
    const SwitchSets* sets_;
    std::set<Set> harmful_;
};

std::set<Set> blame(std::size_t switches, const std::set<Set>& harmful, Random& random) {
    const simulation::History none{Graph::chain(1)};
    SwitchSets sets(switches);
    Switchboard board(none, sets, harmful, random);
    CulpritSearch search(board, board.compare_ends({0, switches}).value_or(EndsComparison()), 0.02,
                         stats::Alpha(0.01), random.next());
    SubPaths flat;
    search.search(sets.path(), flat);
    std::set<Set> blamed;
    for (const Confirmation& cause : search.causes()) {
        if (const auto set = sets.smallest_set(cause, search)) blamed.insert(sets.set_of(set->points.b));
    }
    return blamed;
}

}  // namespace

TEST_CASE("the smallest harmful set of switches is found, whatever its size") {
    Random random(1);
    for (int trial = 0; trial < 100; ++trial) {
        const std::size_t switches = 3 + random.below(30);
        Set harmful;
        for (const std::size_t size = 1 + random.below(3); harmful.size() < size;)
            harmful.insert(random.below(switches));
        REQUIRE(blame(switches, {harmful}, random) == std::set<Set>{harmful});
    }
}

TEST_CASE("switches that hurt apart are separate causes") {
    Random random(2);
    for (const std::set<Set>& harmful :
         {std::set<Set>{{1}, {6}}, {{0, 5}, {2}}, {{0, 7}, {3, 4}}, {{2}, {2, 6}}})
        CHECK(blame(8, harmful, random) == harmful);
}
