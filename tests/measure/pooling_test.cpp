// Pairs from several nodes, in one comparison.
#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "measure/comparison.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

using namespace regress;
using namespace regress::measure;
using namespace regress::process;
using namespace regress::search;
using namespace regress::stats;

namespace {

// A node with a speed and a noise of its own. Its launches cost no real time.
class PretendNode : public Slot {
public:
    PretendNode(std::size_t number, const simulation::Noise& noise, std::uint64_t seed)
        : number_(number), machine_(noise.start(seed)) {}

    // The command's only word is how slow it is.
    Outcome launch(const Command& command, const LaunchOptions& /*options*/) override {
        return {.wall =
                    machine_(std::stod(command.words.front())) * static_cast<double>(1 + number_ * number_)};
    }

    [[nodiscard]] int cpu() const override { return 0; }
    [[nodiscard]] std::string node() const override { return "n" + std::to_string(number_); }
    [[nodiscard]] std::size_t serial() const override { return number_; }

private:
    std::size_t number_;
    simulation::Machine machine_;
};

// Four unequal nodes, on which tasks end in any order.
class PretendCluster : public Executor {
public:
    PretendCluster(const simulation::Noise& noise, Random& random) : random_(&random) {
        for (std::size_t number = 1; number <= 4; ++number) nodes_.emplace_back(number, noise, random.next());
    }

    [[nodiscard]] std::size_t slots() const override { return nodes_.size(); }

    void spread(std::size_t count, const std::function<void(std::size_t, Slot&)>& task) override {
        std::vector<std::size_t> left(count);
        std::iota(left.begin(), left.end(), 0);
        while (!left.empty()) {
            const auto next = left.begin() + static_cast<std::ptrdiff_t>(random_->below(left.size()));
            task(*next, nodes_[random_->below(nodes_.size())]);
            ended.push_back(*next);
            left.erase(next);
        }
    }

    std::vector<std::size_t> ended;

private:
    Random* random_;
    std::deque<PretendNode> nodes_;
};

class PretendProgram : public Runner {
public:
    explicit PretendProgram(std::function<double(const Slot&)> slowness) : slowness_(std::move(slowness)) {}

    Sample run(const Placement& placement) override {
        return {{{"wall", placement.slot->launch({{std::to_string(slowness_(*placement.slot))}}, {}).wall}}};
    }

private:
    std::function<double(const Slot&)> slowness_;
};

struct ClusterResult {
    Row row;
    std::vector<Note> notes;
    std::size_t runs;
};

ClusterResult compare_on(PretendCluster& cluster, const std::function<double(const Slot&)>& slowness_of_b,
                         TestParams test_params, std::size_t most_runs, Random& random,
                         std::size_t warmups = 1) {
    std::vector<Benchmark> benchmarks(1);
    benchmarks[0].specs = {{{"x"}, {"wall", "s"}, "wall", test_params.threshold}};
    benchmarks[0].a.runner = std::make_unique<PretendProgram>([](const Slot&) { return 1; });
    benchmarks[0].b.runner = std::make_unique<PretendProgram>(slowness_of_b);
    Sampler sampler({.warmups = warmups, .seed = random.next()}, {.runs = most_runs});
    sampler.use(cluster);
    Comparison comparison(benchmarks, sampler, Alpha(test_params.alpha), random.next());
    Progress silence;
    while (comparison.run_round(silence)) {
    }
    return {comparison.rows().front(), sampler.node_check().notes(0.01), sampler.budget().runs()};
}

}  // namespace

TEST_CASE("on unequal nodes whose results end in any order the error rates hold") {
    Random random(1);
    // With no threshold, every rejection of equality counts.
    const TestParams strict{.threshold = 0, .alpha = 0.05};
    int alarms = 0;
    int misses = 0;
    int blamed_nodes = 0;
    int trials = 0;
    double sum_of_logs = 0;
    for (const simulation::Noise& noise : simulation::noises()) {
        for (int trial = 0; trial < 60; ++trial, ++trials) {
            PretendCluster cluster(noise, random);
            const ClusterResult same =
                compare_on(cluster, [](const Slot&) { return 1; }, strict, 301, random);
            alarms += same.row.verdict == Verdict::regressed || same.row.verdict == Verdict::improved ? 1 : 0;
            blamed_nodes += same.notes.empty() ? 0 : 1;
            REQUIRE(same.runs <= 301);
            const ClusterResult slower =
                compare_on(cluster, [](const Slot&) { return 1.1; }, {}, 2000, random);
            misses += slower.row.verdict == Verdict::regressed ? 0 : 1;
            sum_of_logs += std::log(slower.row.result.ratio.value_or(0));
        }
    }
    CHECK(alarms <= 0.05 * trials);
    CHECK(misses <= 0.01 * trials);
    CHECK(blamed_nodes <= 0.02 * trials);
    CHECK(std::exp(sum_of_logs / trials) == Approx(1.1).margin(0.01));
}

TEST_CASE("pairs are judged in the order asked for, not the order in which they end") {
    Random random(2);
    PretendCluster cluster(simulation::noise_named("quiet"), random);
    // B's value tells how many pairs ended before its own.
    const auto by_ending = [&](const Slot&) {
        return std::pow(10.0, static_cast<double>(cluster.ended.size()));
    };
    const Row row = compare_on(cluster, by_ending, {}, 8, random, 0).row;
    REQUIRE(!std::is_sorted(cluster.ended.begin(), cluster.ended.begin() + 4));
    for (std::size_t ending = 0; ending < 4; ++ending) {
        const std::size_t asked = cluster.ended[ending];
        CHECK(std::lround(std::log10(row.b.value_or(Series()).samples.at(asked) /
                                     row.a.value_or(Series()).samples.at(asked))) ==
              static_cast<long>(ending));
    }
}

TEST_CASE("a node on which the change differs is named") {
    Random random(3);
    PretendCluster cluster(simulation::noise_named("quiet"), random);
    const auto only_on_n3 = [](const Slot& slot) { return slot.node() == "n3" ? 1.3 : 1; };
    const ClusterResult result = compare_on(cluster, only_on_n3, {.alpha = 1e-4}, 400, random);
    REQUIRE(result.notes.size() == 1);
    CHECK_THAT(result.notes[0].text(), has("Node n3 disagrees on x (wall)"));
}
