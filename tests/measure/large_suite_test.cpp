#include <cmath>

#include "measure/comparison.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

namespace regress::measure {
namespace {

constexpr std::size_t suite_rows = 131;

// A harness whose benchmarks take a tenth of a second each, on a fake clock.
struct FakeSuite {
    class Side : public Runner {
    public:
        Side(FakeSuite& suite, bool is_b) : suite_(&suite), is_b_(is_b) {}

        Sample run(const Placement& /*placement*/) override {
            Sample sample;
            for (const std::string& key : suite_->wanted) {
                const double factor = is_b_ && suite_->changes.contains(key) ? suite_->changes.at(key) : 1;
                sample.values[key] = factor * std::exp(0.05 * simulation::normal(suite_->random));
                suite_->seconds += 0.1;
            }
            return sample;
        }

    private:
        FakeSuite* suite_;
        bool is_b_;
    };

    FakeSuite(Values planted, std::uint64_t seed) : changes(std::move(planted)), random(seed) {
        Benchmark& benchmark = benchmarks.emplace_back();
        for (std::size_t row = 0; row < suite_rows; ++row)
            benchmark.specs.push_back(
                {{std::to_string(row)}, {"wall", "s"}, wanted.emplace_back(std::to_string(row))});
        benchmark.a.runner = std::make_unique<Side>(*this, false);
        benchmark.b.runner = std::make_unique<Side>(*this, true);
        benchmark.want = [this](std::vector<std::string> keys) { wanted = std::move(keys); };
        benchmark.can_narrow = [] { return true; };
    }

    [[nodiscard]] double whole_runs() const { return seconds / (0.1 * suite_rows); }

    Values changes;
    stats::Random random;
    std::vector<Benchmark> benchmarks;
    std::vector<std::string> wanted;
    double seconds = 0;
};

class LastLine : public Progress {
public:
    void update(const std::function<std::string()>& describe) override { line = describe(); }

    std::string line;
};

}  // namespace

TEST_CASE("a doubled row of a large suite is confirmed on filtered runs, and the rest are then set aside") {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        FakeSuite suite({{"77", 2}, {"5", 0.5}}, seed);
        Sampler sampler({.seed = seed}, {}, [&] { return suite.seconds; });
        Comparison comparison(suite.benchmarks, sampler, stats::Alpha(0.01), seed);
        Progress silent;
        REQUIRE(comparison.run_round(silent));
        REQUIRE(comparison.rows().at(77).verdict == Verdict::regressed);

        for (bool is_open = true; is_open; is_open = comparison.run_round(silent))
            comparison.set_quiet_rows_aside(true);
        CHECK(suite.whole_runs() < 12);
        CHECK(comparison.rows().at(5).verdict == Verdict::improved);
        CHECK(comparison.rows_set_aside() == suite_rows - 2);

        comparison.set_quiet_rows_aside(false);
        CHECK(comparison.run_round(silent));
    }
}

TEST_CASE("progress names the row that looks worst") {
    FakeSuite suite({{"77", 2}}, 1);
    suite.benchmarks.front().can_narrow = [] { return false; };
    Sampler sampler({}, {}, [&] { return suite.seconds; });
    Comparison comparison(suite.benchmarks, sampler, stats::Alpha(0.01), 1);
    LastLine progress;
    for (int round = 0; round < 3; ++round) comparison.run_round(progress);
    CHECK_THAT(progress.line, has("131 of 131 open, worst") && has("to go: 77"));
}

}  // namespace regress::measure
