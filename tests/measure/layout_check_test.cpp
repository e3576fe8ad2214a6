#include "measure/layout_check.hpp"

#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"
#include "util/errors.hpp"
#include "util/strings.hpp"

using namespace regress;
using namespace regress::measure;

namespace {

struct LayoutScenario {
    double as_built = 1.1;
    double over_layouts = 1;
    std::size_t most_layouts = 1000;  // that the budget covers
    bool link_fails = false;
    std::string obstacle;
    Metric metric{"wall", "s"};
};

struct LayoutOutcome {
    Row row;
    std::string notes;
    bool has_regression;
};

LayoutOutcome check_layouts(const LayoutScenario& scenario) {
    stats::Random random(1);
    const auto pair = [&](double ratio, double noise) {
        const auto sample = [&](double value) {
            return Sample{.values = {{"key", value * std::exp(noise * simulation::normal(random))}}};
        };
        return std::optional(std::pair{sample(1), sample(ratio)});
    };
    const auto pair_over_layouts = [&](std::size_t, stats::LayoutDesign, std::size_t so_far) {
        if (scenario.link_fails && so_far == 3) throw Failure("no room");
        return so_far < scenario.most_layouts ? pair(scenario.over_layouts, 0.02) : std::nullopt;
    };
    std::vector<Benchmark> benchmarks(1);
    benchmarks[0].specs = {{{}, scenario.metric, "key"}};
    Comparison comparison(benchmarks, {}, 1);
    LayoutCheck check(
        comparison, benchmarks,
        {[&](std::size_t, std::size_t) { return LayoutPlan{scenario.obstacle}; }, pair_over_layouts}, 1);
    Progress silent;
    for (bool is_open = true; is_open;) {
        is_open = comparison.run_round([&](std::size_t) { return pair(scenario.as_built, 0.002); }, silent);
        is_open = check.run_round(silent) || is_open;
    }
    return {check.rows().front(), join(check.notes(), "\n"), check.has_regression()};
}

}  // namespace

TEST_CASE("the result over layouts stands in place of that as built") {
    const LayoutOutcome luck = check_layouts({});
    CHECK(luck.row.verdict == Verdict::unchanged);
    CHECK_FALSE(luck.has_regression);
    CHECK_THAT(luck.notes, has("That is code layout"));

    const LayoutOutcome hidden = check_layouts({.as_built = 0.95, .over_layouts = 1.05});
    CHECK(hidden.row.verdict == Verdict::regressed);
}

TEST_CASE("large changes and counts are not linked again") {
    for (const LayoutScenario& scenario :
         {LayoutScenario{.as_built = 1.5}, {.metric = {"instructions", ""}}, {.metric = {"rss", "B"}}}) {
        const LayoutOutcome outcome = check_layouts(scenario);
        CHECK(outcome.row.verdict == Verdict::regressed);
        CHECK_FALSE(outcome.row.layouts);
        CHECK(outcome.notes.empty());
    }
}

TEST_CASE("a slowdown does not pass because its layouts could not be measured") {
    for (const LayoutScenario& scenario :
         {LayoutScenario{.most_layouts = 0}, {.link_fails = true}, {.obstacle = "it is a script"}}) {
        const LayoutOutcome outcome = check_layouts(scenario);
        CHECK(outcome.row.verdict == Verdict::regressed);
        CHECK_THAT(outcome.notes, has("was not ruled out"));
    }
    const LayoutOutcome cut_short = check_layouts({.over_layouts = 1.1, .most_layouts = 4});
    CHECK(cut_short.row.verdict == Verdict::inconclusive);
    CHECK(cut_short.row.result.looks_regressed);
}
