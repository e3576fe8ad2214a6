#include "measure/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"
#include "util/errors.hpp"

using namespace regress;
using namespace regress::measure;
using namespace regress::process;
using namespace regress::search;
using namespace regress::stats;

namespace {

// A machine whose clock moves only when a fake program runs.
struct World {
    double seconds = 0;
    Random random{1};
    std::string order;
    std::vector<Placement> placements;
};

struct Program {
    char letter = 'A';
    double seconds = 1;
    double noise = 0;
    bool several_cores = false;
    bool fails = false;
    double stalls = 0;  // the share of its runs that take ten times as long
};

class FakeRunner : public Runner {
public:
    FakeRunner(World& world, Program program) : world_(&world), program_(program) {}

    Sample run(const Placement& placement) override {
        if (program_.fails) throw Failure("it broke");
        const double seconds =
            program_.seconds * std::exp(program_.noise * simulation::normal(world_->random)) *
            (program_.stalls > 0 && static_cast<double>(world_->random.below(1000)) < 1000 * program_.stalls
                 ? 10
                 : 1);
        world_->seconds += seconds;
        world_->order += program_.letter;
        world_->placements.push_back(placement);
        return {.values = {{"wall", seconds}}, .several_cores = program_.several_cores};
    }

private:
    World* world_;
    Program program_;
};

std::vector<Row> compare(World& world, const std::vector<std::pair<Program, Program>>& programs,
                         const Budget& budget = {}, const Sampling& sampling = {}, double alpha = 0.01) {
    std::vector<Benchmark> benchmarks;
    benchmarks.reserve(programs.size());
    for (const auto& [a, b] : programs) {
        benchmarks.push_back({{{{}, {"wall", "s"}, "wall"}},
                              {std::make_unique<FakeRunner>(world, a)},
                              {std::make_unique<FakeRunner>(world, b)}});
    }
    Sampler sampler(sampling, budget, [&] { return world.seconds; });
    Comparison comparison(benchmarks, sampler, Alpha(alpha), 1);
    Progress silent;
    while (comparison.run_round(silent)) {
    }
    return comparison.rows();
}

std::size_t pairs_of(const Row& row) {
    return row.a.value_or(Series()).samples.size();
}

const Program noisy{.noise = 0.3};

}  // namespace

TEST_CASE("the seed decides the order and a coin orders each pair") {
    const auto order_for = [](std::uint64_t seed) {
        World world;
        compare(world, {{noisy, {'B', 1, 0.3}}}, {.runs = 400}, {.warmups = 0, .seed = seed});
        return world.order;
    };
    const std::string order = order_for(1);
    CHECK(order == order_for(1));
    CHECK(order != order_for(2));
    REQUIRE(order.size() == 400);
    int b_first = 0;
    for (std::size_t at = 0; at < order.size(); at += 2) {
        REQUIRE(order[at] != order[at + 1]);
        b_first += order[at] == 'B' ? 1 : 0;
    }
    CHECK(std::abs(b_first - 100) < 25);
}

TEST_CASE("a quiet benchmark leaves the budget to a noisy one") {
    World world;
    const std::vector<Row> rows = compare(world, {{{}, {}}, {noisy, noisy}}, {.runs = 404});
    CHECK(rows[0].verdict == Verdict::unchanged);
    CHECK(pairs_of(rows[0]) < 30);
    CHECK(rows[1].verdict == Verdict::inconclusive);
    CHECK(rows[1].result.more_runs > 0);
    CHECK(pairs_of(rows[0]) + pairs_of(rows[1]) == 200);
}

TEST_CASE("one alpha covers all benchmarks together") {
    World world;
    int alarmed = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        const auto rows =
            compare(world, std::vector(30, std::pair(noisy, noisy)), {.runs = 6000}, {.seed = seed}, 0.2);
        const auto alarms = [](const Row& row) {
            return row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
        };
        alarmed += std::ranges::any_of(rows, alarms) ? 1 : 0;
    }
    CHECK(alarmed <= 8);
}

TEST_CASE("the time budget ends a job but grants its least runs") {
    World world;
    CHECK(pairs_of(compare(world, {{{}, {}}}, {.seconds = 10})[0]) == 4);
    CHECK(pairs_of(compare(world, {{{}, {}}}, {.seconds = 10, .least_runs = 22})[0]) == 10);
}

TEST_CASE("a failing benchmark has no numbers and spares the others") {
    World world;
    const std::vector<Row> rows = compare(world, {{{}, {.fails = true}}, {{}, {.seconds = 2}}});
    CHECK(rows[0].verdict == Verdict::failed);
    CHECK(rows[0].error == "it broke");
    CHECK_FALSE(rows[0].a);
    CHECK(rows[1].verdict == Verdict::regressed);
}

TEST_CASE("a pair shares a core unless a side uses several") {
    World single;
    compare(single, {{{}, {}}}, {.runs = 4});
    CHECK(single.placements[0].cpus.empty());
    CHECK(single.placements[2].cpus.size() == 1);
    CHECK(single.placements[2].cpus == single.placements[3].cpus);

    World threaded;
    compare(threaded, {{{}, {.several_cores = true}}}, {.runs = 4});
    CHECK(threaded.placements[2].cpus.empty());

    World chosen;
    compare(chosen, {{{}, {.several_cores = true}}}, {.runs = 4}, {.cpus = Cpus{4, 5}});
    CHECK(chosen.placements[2].cpus == Cpus{4, 5});
}

TEST_CASE("a short budget goes to the benchmark that looks worst") {
    World world;
    std::vector programs(20, std::pair(Program{.noise = 0.01}, Program{.noise = 0.01}));
    programs.back().second.seconds = 1.5;
    const std::vector<Row> rows = compare(world, programs, {.runs = 160});
    CHECK(rows.back().verdict == Verdict::regressed);
    CHECK(pairs_of(rows.front()) <= 3);
}

TEST_CASE("no row is unchanged before it could have met a stall") {
    World world;
    CHECK(compare(world, {{{}, {}}}, {.runs = 42})[0].verdict == Verdict::inconclusive);
    CHECK(compare(world, {{{}, {}}}, {.runs = 44})[0].verdict == Verdict::unchanged);
}

TEST_CASE("no row has improved before it could have met a stall, nor if it stalls") {
    World world;
    CHECK(compare(world, {{{}, {.seconds = 0.5}}}, {.runs = 42})[0].verdict == Verdict::inconclusive);
    CHECK(compare(world, {{{}, {.seconds = 0.5}}}, {.runs = 44})[0].verdict == Verdict::improved);
    const double typical = GENERATE(0.9, 0.6, 0.35);
    int improved = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const Row row =
            compare(world, {{{.noise = 0.01}, {.seconds = typical, .noise = 0.01, .stalls = 0.25}}},
                    {.runs = 600})[0];
        improved += row.verdict == Verdict::improved ? 1 : 0;
    }
    CHECK(improved <= 2);
}

TEST_CASE("what a row could miss is seldom less than its true slowdown") {
    World world;
    const std::size_t runs = GENERATE(8, 20, 60);
    int too_low = 0;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        const Row row =
            compare(world, {{noisy, {.seconds = 1.2, .noise = 0.3}}}, {.runs = runs}, {.seed = seed})[0];
        too_low += row.could_miss && row.could_miss < 0.2 ? 1 : 0;
    }
    CHECK(too_low <= 3);
    CHECK(compare(world, {{{.noise = 0.08}, {.noise = 0.08}}}, {.runs = 60})[0].could_miss.value_or(1) < 0.2);
}

TEST_CASE("alpha can be split, and not spent twice") {
    Alpha alpha(0.06);
    CHECK(alpha.take_next().spend() == Approx(0.03));
    CHECK(alpha.take_next().spend() == Approx(0.01));
    CHECK(alpha.take_one_of(2).spend() == Approx(0.01));
    CHECK(alpha.take(1).spend() == Approx(0.01));
    CHECK_THROWS(alpha.take(1).spend());
}
