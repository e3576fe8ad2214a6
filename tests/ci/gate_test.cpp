
#include <algorithm>

#include "settings/config.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/gate_simulation.hpp"
#include "workflows/ci/gate_plan.hpp"

using namespace regress;
using namespace regress::ci;
using namespace regress::search;
using namespace regress::settings;
using namespace regress::stats;

namespace {

Report gate_with(const std::string& waivers, Verdict verdict, double ratio) {
    Report report;
    report.rows = {
        {.id = {"parse/large"}, .metric = {"wall", "s"}, .verdict = verdict, .result = {.ratio = ratio}}};
    close_gate(report,
               {.waivers = parse_config("[[waive]]\nreason = 'safer'\n" + waivers, "regress.toml").waivers});
    return report;
}

}  // namespace

TEST_CASE("a hundred benchmarks that only code layout has moved leave the gate green") {
    Random random(6);
    int red = 0;
    for (const char* noise : {"quiet", "heavy tails"}) {
        for (int trial = 0; trial < 25; ++trial) {
            red += simulation::is_red(
                       simulation::gate(simulation::noise_named(noise), {.most_pairs = 200}, random))
                       ? 1
                       : 0;
        }
    }
    CHECK(red == 0);
    CHECK(simulation::gate(simulation::noise_named("heavy tails"), {.effect = 0.05}, random).back().verdict ==
          Verdict::regressed);
}

TEST_CASE("with four pairs for each of 100 rows, no gate passes, and only a doubling looks regressed") {
    constexpr int trials = 30;
    Random random(7);
    const auto gate = GENERATE(&simulation::gate, &simulation::gate_on_shared_budget);
    int missed = 0;
    int false_alarms = 0;
    for (const simulation::Noise& noise : simulation::noises()) {
        for (int trial = 0; trial < trials; ++trial) {
            const auto is_suspect = [](const Row& row) {
                return row.verdict == Verdict::regressed || row.result.looks_regressed;
            };
            const std::vector<Row> harmless = gate(noise, {.most_pairs = 4}, random);
            CHECK(simulation::is_red(harmless));
            false_alarms += std::ranges::any_of(harmless, is_suspect) ? 1 : 0;
            missed +=
                std::ranges::any_of(gate(noise, {.effect = 1, .most_pairs = 4}, random), is_suspect) ? 0 : 1;
        }
    }
    CHECK(missed <= 2);  // of 180
    CHECK(false_alarms <= 2);
}

TEST_CASE("a waiver covers its own rows, verdict and size only") {
    CHECK(passes(gate_with("name = 'parse'", Verdict::regressed, 1.3)));
    CHECK(passes(gate_with("name = '*/large'", Verdict::regressed, 1.3)));
    CHECK(passes(gate_with("filter = 'lar'\nup_to = '30%'", Verdict::regressed, 1.3)));
    CHECK(passes(gate_with("name = 'parse'\nverdict = 'removed'", Verdict::removed, 1)));
    CHECK(gate_with("name = 'parse'", Verdict::regressed, 1.3).rows[0].waiver == "safer");

    CHECK(!passes(gate_with("name = 'pars'", Verdict::regressed, 1.3)));
    CHECK(!passes(gate_with("name = 'parse'\nup_to = '10%'", Verdict::regressed, 1.3)));
    CHECK(!passes(gate_with("name = 'parse'\ndevice = 'cuda'", Verdict::regressed, 1.3)));
    CHECK(!passes(gate_with("name = 'parse'", Verdict::failed, 1)));
    CHECK(verdict_of(gate_with("name = 'parse'", Verdict::removed, 1)) == Verdict::failed);
    CHECK_THAT(gate_with("name = 'parse'", Verdict::unchanged, 1).notes.texts().at(0),
               has("regress.toml:1") && has("waives nothing"));
}

TEST_CASE("a benchmark without an outcome fails the gate, unless there is a known reason to skip it") {
    using Reason = NothingToMeasure::Reason;
    const auto gate = [](std::optional<Reason> reason, bool has_typed_filter) {
        Report report{.rows = {{.id = {"a"}, .verdict = Verdict::unchanged, .benchmark = "a"}}};
        if (reason) report.omitted.emplace("b", NothingToMeasure(*reason, {"b", "nothing"}));
        close_gate(report, {.benchmarks = {"a", "b"}, .has_typed_filter = has_typed_filter});
        return passes(report);
    };
    CHECK(!gate({}, false));
    CHECK(!gate({}, true));
    CHECK(!gate(Reason::no_match, false));
    CHECK(gate(Reason::no_match, true));
    CHECK(gate(Reason::no_device, false));
}
