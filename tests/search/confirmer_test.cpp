// The confirming test carries a bisect's only guarantee, so its error rate is checked apart from the search.
#include "search/confirmer.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::search;
using stats::Pair;
using stats::Random;

namespace {

constexpr double threshold = 0.02;
constexpr Point last = 6;

// Pairs that are not asked to be fresh all favour the candidate, as those that made it a suspect would.
class LuckyPrograms : public simulation::Programs {
public:
    using Programs::Programs;

    Pair run(PointPair points, Freshness freshness) override {
        Pair pair = Programs::run(points, freshness);
        if (freshness != Freshness::fresh) pair.b *= 1.2;
        return pair;
    }
};

// Whether any of five candidates is confirmed, each of which is slower than its parent by `effect`.
bool confirms_any(double effect, double alpha, const simulation::Noise& noise, Random& random) {
    simulation::History history{.graph = Graph::chain(last + 1), .steps = {{last, {0.1}}}, .layout = 0};
    for (Node node = 1; node < last; ++node) history.steps.push_back({node, {effect}});
    LuckyPrograms programs(history, noise.start(random.next()), 1'000'000, random);
    const auto ends = programs.compare_ends({0, last});
    if (!ends) return false;

    Observations observations(programs, *ends, threshold, random.next());
    Confirmer confirmer(observations, threshold, stats::Alpha(alpha), random.next());
    for (Point point = 1; point < last; ++point) {
        programs.build(point);
        int pairs = 0;
        if (confirmer.confirm({point - 1, point}, {}, 0.05, [&] { return ++pairs < 60; })) return true;
    }
    return false;
}

}  // namespace

TEST_CASE("harmless candidates are together confirmed no more often than alpha") {
    constexpr int trials = 100;
    Random random(1);
    int confirmed_in_all = 0;
    for (const simulation::Noise& noise : simulation::noises()) {
        CAPTURE(noise.name);
        int confirmed = 0;
        // Half the threshold is the largest change that counts as harmless, and so the hardest case.
        for (int trial = 0; trial < trials; ++trial)
            confirmed += confirms_any(threshold / 2, 0.1, noise, random) ? 1 : 0;
        CHECK(confirmed <= 0.15 * trials);  // so few trials scatter
        confirmed_in_all += confirmed;
    }
    CHECK(confirmed_in_all <= 0.1 * trials * static_cast<double>(simulation::noises().size()));
}

TEST_CASE("a harmful candidate is confirmed") {
    Random random(2);
    for (const simulation::Noise& noise : simulation::noises()) {
        CAPTURE(noise.name);
        CHECK(confirms_any(0.1, 0.01, noise, random));
    }
}
