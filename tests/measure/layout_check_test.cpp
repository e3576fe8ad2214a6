
#include <cmath>

#include "measure/comparison.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/given_pairs.hpp"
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
    std::optional<Obstacle> obstacle;
    stats::LayoutDesign design;
    bool is_quick = false;
    std::size_t stalls_one_in = 0;  // of B's runs over layouts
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
    const auto source =
        std::make_shared<simulation::GivenPairs>([&](bool is_over_layouts, std::size_t so_far) {
            if (!is_over_layouts) return pair(scenario.as_built, 0.002);
            const bool stalls = scenario.stalls_one_in > 0 && random.below(scenario.stalls_one_in) == 0;
            return so_far < scenario.most_layouts ? pair(scenario.over_layouts * (stalls ? 10 : 1), 0.02)
                                                  : std::nullopt;
        });
    source->varies = scenario.is_quick;
    source->plan = {scenario.obstacle, scenario.design};
    std::vector<Benchmark> benchmarks(1);
    benchmarks[0].specs = {{{}, scenario.metric, "key"}};
    if (scenario.design.layouts > 0) benchmarks[0].specs[0].layouts = scenario.design.layouts;
    Comparison comparison(benchmarks, {source}, stats::Alpha(0.01), 1);
    for (Progress silent; comparison.run_round(silent);) {
    }
    Notes notes;
    const Row row = comparison.rows(&notes).front();
    return {row, join(notes.texts(), "\n"), !comparison.findings().empty()};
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
    for (const LayoutScenario& scenario : {LayoutScenario{.most_layouts = 0},
                                           {.obstacle = Obstacle{"it went wrong", true}},
                                           {.obstacle = Obstacle{"it is a script"}}}) {
        const LayoutOutcome outcome = check_layouts(scenario);
        CHECK(outcome.row.verdict == Verdict::regressed);
        CHECK_THAT(outcome.notes, has("was not ruled out"));
        CHECK(outcome.row.is_layout_unchecked == scenario.obstacle.value_or(Obstacle{"", true}).is_failure);
    }
    const LayoutOutcome cut_short = check_layouts({.over_layouts = 1.1, .most_layouts = 4});
    CHECK(cut_short.row.verdict == Verdict::inconclusive);
    CHECK(cut_short.row.result.looks_regressed);
}

TEST_CASE("where links are quick, the programs as built decide nothing") {
    CHECK(check_layouts({.as_built = 1, .over_layouts = 1.06, .is_quick = true}).row.verdict ==
          Verdict::regressed);
    CHECK(check_layouts({.as_built = 1.06, .over_layouts = 1, .is_quick = true}).row.verdict ==
          Verdict::unchanged);
}

TEST_CASE("a fixed number of layouts still looks for stalls") {
    const stats::LayoutDesign design = GENERATE(stats::LayoutDesign{8, 12}, stats::LayoutDesign{24, 1});
    CHECK(check_layouts({.over_layouts = 0.7, .design = design}).row.verdict == Verdict::improved);
    for (const double typical : {1.0, 0.7}) {
        const Row row = check_layouts({.over_layouts = typical, .design = design, .stalls_one_in = 4}).row;
        CHECK((row.verdict == Verdict::regressed ||
               (row.verdict == Verdict::inconclusive && row.could_miss > 0.2)));
    }
}
