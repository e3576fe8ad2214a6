#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <thread>

#include "cluster/protocol.hpp"
#include "cluster/slurm_options.hpp"
#include "config/config.hpp"
#include "measure/comparison.hpp"
#include "process/baton.hpp"
#include "process/shell.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/simulation.hpp"
#include "text/strings.hpp"

using namespace regress;

namespace {

// A node with a speed and a noise of its own. Its launches cost no real time.
class PretendNode : public Seat {
public:
    PretendNode(std::size_t number, const simulation::Noise& noise, std::uint64_t seed)
        : number_(number), machine_(noise.start(seed)) {}

    // The command's only word is how slow it is.
    Outcome launch(const Command& command, const LaunchOptions& /*options*/) override {
        return {.wall =
                    machine_(std::stod(command.words.front())) * static_cast<double>(1 + number_ * number_)};
    }

    void watch(const std::vector<std::filesystem::path>& /*folders*/,
               const std::vector<std::filesystem::path>& /*except*/) override {}
    OpenWatch::Seen stop_watching() override { return {}; }
    [[nodiscard]] int cpu() const override { return 0; }
    [[nodiscard]] std::string node() const override { return "n" + std::to_string(number_); }
    [[nodiscard]] std::size_t serial() const override { return number_; }

private:
    std::size_t number_;
    simulation::Machine machine_;
};

// Four unequal nodes, on which errands end in any order.
class PretendCluster : public Executor {
public:
    PretendCluster(const simulation::Noise& noise, Random& random) : random_(&random) {
        for (std::size_t number = 1; number <= 4; ++number) nodes_.emplace_back(number, noise, random.next());
    }

    [[nodiscard]] std::size_t seats() const override { return nodes_.size(); }

    void spread(std::size_t count, const std::function<void(std::size_t, Seat&)>& errand) override {
        std::vector<std::size_t> left(count);
        std::iota(left.begin(), left.end(), 0);
        while (!left.empty()) {
            const auto next = left.begin() + static_cast<std::ptrdiff_t>(random_->below(left.size()));
            errand(*next, nodes_[random_->below(nodes_.size())]);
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
    explicit PretendProgram(std::function<double(const Seat&)> slowness) : slowness_(std::move(slowness)) {}

    Reading run(const Placement& placement) override {
        return {{{"wall", placement.seat->launch({{std::to_string(slowness_(*placement.seat))}}, {}).wall}}};
    }

private:
    std::function<double(const Seat&)> slowness_;
};

struct ClusterResult {
    Row row;
    std::vector<std::string> notes;
    std::size_t runs;
};

ClusterResult compare_on(PretendCluster& cluster, const std::function<double(const Seat&)>& slowness_of_b,
                         Criteria criteria, std::size_t most_runs, Random& random, std::size_t warmups = 1) {
    std::vector<Benchmark> benchmarks(1);
    benchmarks[0].gauges = {{{"x"}, {"wall", "s"}, "wall"}};
    benchmarks[0].a.runner = std::make_unique<PretendProgram>([](const Seat&) { return 1; });
    benchmarks[0].b.runner = std::make_unique<PretendProgram>(slowness_of_b);
    Sampler sampler({.warmups = warmups, .seed = random.next()}, {.runs = most_runs});
    sampler.use(cluster);
    Comparison comparison(benchmarks, criteria, random.next());
    Progress silence;
    while (comparison.run_round(sampler, silence)) {
    }
    return {comparison.rows().front(), sampler.node_check().notes(0.01), sampler.runs()};
}

std::string srun_for(const std::string& toml, Work work, const Environment& environment = {}) {
    const Recipe values = parse_config(toml, "r.toml").top.values;
    return command_line(
        srun_words(read_slurm_options(values.at("slurm")), work, allocation_in(environment), "name", {}));
}

}  // namespace

TEST_CASE("on unequal nodes whose results end in any order the error rates hold") {
    Random random(1);
    // With no threshold, every rejection of equality counts.
    const Criteria strict{.threshold = 0, .alpha = 0.05, .aim = 0.02};
    int alarms = 0;
    int misses = 0;
    int blamed_nodes = 0;
    int trials = 0;
    double sum_of_logs = 0;
    for (const simulation::Noise& noise : simulation::noises()) {
        for (int trial = 0; trial < 60; ++trial, ++trials) {
            PretendCluster cluster(noise, random);
            const ClusterResult same =
                compare_on(cluster, [](const Seat&) { return 1; }, strict, 301, random);
            alarms += same.row.verdict == Verdict::regressed || same.row.verdict == Verdict::improved ? 1 : 0;
            blamed_nodes += same.notes.empty() ? 0 : 1;
            REQUIRE(same.runs <= 301);
            const ClusterResult slower =
                compare_on(cluster, [](const Seat&) { return 1.1; }, {}, 2000, random);
            misses += slower.row.verdict == Verdict::regressed ? 0 : 1;
            sum_of_logs += std::log(slower.row.finding.ratio.value_or(0));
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
    const auto by_ending = [&](const Seat&) {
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
    const auto only_on_n3 = [](const Seat& seat) { return seat.node() == "n3" ? 1.3 : 1; };
    const ClusterResult result = compare_on(cluster, only_on_n3, {.alpha = 1e-4}, 400, random);
    REQUIRE(result.notes.size() == 1);
    CHECK_THAT(result.notes[0], has("Node n3 disagrees on x (wall)"));
}

TEST_CASE("several builds at a time cut the rounds of a bisect, and find the same commit") {
    Random random(4);
    for (const auto& [builders, most_rounds] : {std::pair(1U, 13.0), {2U, 9.0}, {3U, 7.0}, {8U, 4.0}}) {
        for (int trial = 0; trial < 5; ++trial) {
            const Node culprit = 1 + random.below(1024);
            simulation::History history{Graph::chain(1025), {{culprit, {0.1}}}};
            history.costs = {.build = 1800, .pair = 1e-3};
            history.nodes = builders;
            const simulation::Blame blame = simulation::bisect(
                simulation::noise_named("quiet").start(random.next()), history, 12000, random);
            CHECK(blame.blamed == std::vector<std::vector<Node>>{{culprit}});
            CHECK(std::floor(blame.seconds / 1800) <= most_rounds);
        }
    }
}

TEST_CASE("any bytes reach the agent and come back") {
    Random random(5);
    const auto any_text = [&] {
        std::string text(random.below(12), 0);
        for (char& letter : text)
            letter = random.coin() ? static_cast<char>(random.below(256)) : " @%\n"[random.below(4)];
        return text;
    };
    for (int trial = 0; trial < 500; ++trial) {
        Command command{{any_text(), any_text()}, any_text(), inherited_environment()};
        command.environment.erase("PATH");
        command.environment["NEW"] = any_text();
        std::string line =
            encode(launch_message(command, {.timeout = 0.1 + trial, .cpus = {1, 3}, .guarded = true}));
        REQUIRE(line.find('\n') == line.size() - 1);
        line.pop_back();
        const auto [read, options] = read_launch(decode("a prolog's words" + line).value_or(Message()));
        REQUIRE(read == command);
        REQUIRE((options.timeout == 0.1 + trial && options.cpus == Cpus{1, 3} && options.guarded &&
                 !options.on_output));
        REQUIRE(!decode(line.substr(0, random.below(line.size()))));

        const Outcome outcome{.problem = any_text(), .wall = random.uniform(), .result = any_text()};
        const Outcome back = read_done(done_message(outcome, 0)).first;
        REQUIRE(
            (back.problem == outcome.problem && back.wall == outcome.wall && back.result == outcome.result));
    }
}

TEST_CASE("builds and runs ask Slurm for their own resources") {
    const std::string config =
        "[executor]\npartition = 'gpu'\naccount = 'team'\ngpus = 2\nnodes = 3\ntime = '90s'\nargs = "
        "['--qos=high', '--comment=a b']\n"
        "[executor.build]\npartition = 'cpu'\ncpus = 32\ntime = '1-00:00:00'\n";
    CHECK_THAT(srun_for(config, Work::run), has("--nodes=3") && has("--partition=gpu") &&
                                                has("--account=team") && has("--gpus-per-node=2") &&
                                                has("--time=2'") && has("--exclusive") &&
                                                has("'--comment=a b'"));
    CHECK_THAT(srun_for(config, Work::build), has("--nodes=1") && has("--partition=cpu") &&
                                                  has("--cpus-per-task=32") && has("--time=1-00:00:00") &&
                                                  has("--qos=high") && !has("gpus") && !has("--exclusive"));
    CHECK_THAT(srun_for(config, Work::run, {{"SLURM_JOB_ID", "7"}}),
               !has("--exclusive") && !has("--partition") && !has("--overlap"));
    CHECK_THAT(srun_for(config, Work::build, {{"SLURM_JOB_ID", "7"}, {"SLURM_STEP_ID", "0"}}),
               has("--gres=none") && has("--overlap"));

    CHECK_THROWS_WITH(srun_for("[executor.run]\n\ntime = '30'", Work::run),
                      has("r.toml:3: time: a bare time of '30' is ambiguous"));
    CHECK_THROWS_WITH(srun_for("[executor]\npartiton = 'x'", Work::run),
                      has("r.toml:2: unknown key 'partiton' in [executor]; did you mean 'partition'?"));
    CHECK_THROWS_WITH(read_slurm_options({"run.gpu=1"}), has("did you mean 'run.gpus'"));
}

TEST_CASE("threads that pass the baton never run at once, and their first exception comes out") {
    int inside = 0;
    int overlaps = 0;
    int ended = 0;
    const auto work = [&](std::size_t index) {
        for (int step = 0; step < 2000; ++step) {
            overlaps += inside++;
            std::this_thread::yield();
            --inside;
            const Waiting waiting;
        }
        ++ended;
        if (index == 2) throw std::runtime_error("the third");
    };
    CHECK_THROWS_WITH(together(4, work), "the third");
    CHECK(overlaps == 0);
    CHECK(ended == 4);
}

TEST_CASE("without Slurm, --jobs builds several commits at once") {
    const std::string keeping = GENERATE(as<std::string>(), "", "--artifact built");
    const Sandbox box;
    std::string culprit;
    for (int number = 0; number <= 16; ++number) {
        box.write("cost", number < 11 ? "100" : "120");
        box.write("number", std::to_string(number));
        const std::string id = box.commit("work");
        if (number == 11) culprit = id;
    }
    // No build of the first round can end until all three have begun. That of commit 13 is broken.
    box.write("build",
              "echo >> ~/begun; while [ $(wc -l < ~/begun) -lt 3 ]; do sleep 0.05; done; [ $(cat number) != "
              "13 ] && cat cost number > built");
    const Ran ran = box.run(
        R"(regress bisect --good HEAD~16 --jobs 3 --build 'sh "$REGRESS_ROOT/build"' --build-timeout 60s --run 'cat built' --extract '^(...)' --format json )" +
        keeping);
    INFO(ran.err);
    CHECK(ran.text("/culprits/0/commit") == culprit);
}

TEST_CASE("parallel builds end with regress, however it ends") {
    const std::string signal = GENERATE(as<std::string>(), "TERM", "KILL");
    const Sandbox box;
    box.commit("one");
    const std::string script = R"x(
        regress compare --jobs 2 --run true --build 'echo $$ >> ~/pids; sleep 300' --build 'echo $$ >> ~/pids; sleep 301' >&2 &
        until [ "$(cat ~/pids 2>/dev/null | wc -l)" = 2 ]; do sleep 0.05; done
        kill -$signal $!; wait $! || true
        for pid in $(cat ~/pids); do
            for try in $(seq 400); do grep -qs 'State:.[RSD]' /proc/$pid/status || continue 2; sleep 0.05; done
            echo $pid is left
        done)x";
    CHECK(box.shell("signal=" + signal + script).empty());
}
