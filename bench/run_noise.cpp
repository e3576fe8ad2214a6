// How the way of running a pair changes its noise, for a command against itself.
//
//     run-noise SECONDS COMMAND
//
// The ways take turns. Each one's pairs are then replayed to the test, with a change planted, for the time
// that a verdict takes.

#include <fmt/core.h>
#include <sys/wait.h>

#include <cmath>
#include <functional>
#include <span>

#include "bench/main.hpp"
#include "process/child.hpp"
#include "process/cpus.hpp"
#include "results/units.hpp"
#include "shell/words.hpp"
#include "stats/log_ratio.hpp"
#include "stats/paired_test.hpp"
#include "stats/summary.hpp"
#include "util/clock.hpp"
#include "util/errors.hpp"

namespace regress {

using namespace process;
using namespace stats;

namespace {

class Launcher {
public:
    explicit Launcher(const std::string& line)
        : command_{shell::words_for(line), std::filesystem::current_path(), inherited_environment()},
          program_(find_program(command_)) {}

    // Starts a run on each set of CPUs, all at once, and gives their times.
    std::vector<double> run(const std::vector<Cpus>& places, bool padded) {
        std::vector<std::unique_ptr<Child>> children;
        for (const Cpus& cpus : places) {
            command_.environment["REGRESS_PADDING"].assign(padded ? random_.below(4096) : 0, 'x');
            const ScopedAffinity confinement(cpus);
            children.push_back(std::make_unique<Child>(program_, command_,
                                                       std::map<int, int>{{STDOUT_FILENO, void_.number()}}));
        }
        std::vector<double> times(places.size());
        for (std::size_t left = places.size(); left > 0;) {
            siginfo_t news{};
            waitid(P_ALL, 0, &news, WEXITED | WNOWAIT);
            for (std::size_t i = 0; i < places.size(); ++i) {
                if (times[i] > 0 || children[i]->state() != Child::State::ended) continue;
                const ExitInfo account = children[i]->collect();
                if (account.status != 0) throw Failure("the command failed");
                times[i] = account.seconds;
                --left;
            }
        }
        return times;
    }

    std::vector<double> one_after_the_other(const Cpus& cpus, bool padded) {
        const double first = run({cpus}, padded).front();
        return {first, run({cpus}, padded).front()};
    }

private:
    Command command_;
    std::filesystem::path program_;
    Descriptor void_{open("/dev/null", O_WRONLY | O_CLOEXEC)};
    Random random_{1};
};

struct Sample {
    double first;
    double second;
    double seconds;
};

struct Way {
    std::string name;
    std::function<std::vector<double>()> run_pair;
    std::vector<Sample> samples;
};

double seconds_to_verdict(const std::vector<Sample>& samples, double factor) {
    constexpr std::size_t trials = 400;
    constexpr std::size_t most_runs = 4000;
    Random random(1);
    std::vector<double> costs(trials);
    for (double& cost : costs) {
        PairedTest test({}, random.next());
        for (std::size_t at = random.below(samples.size()); !test.settled() && test.runs() < most_runs;
             ++at) {
            const auto [first, second, seconds] = samples[at % samples.size()];
            test.add(random.coin() ? Pair{first, factor * second, Order::a_first}
                                   : Pair{second, factor * first, Order::b_first});
            cost += seconds;
        }
    }
    return median(costs);
}

void print(const Way& way) {
    std::vector<double> ratios;
    ratios.reserve(way.samples.size());
    for (const Sample& sample : way.samples)
        ratios.push_back(std::abs(log_ratio(sample.first, sample.second)));
    fmt::print("| {} | {} | {:.1f}% | {:.1f}% | {:.2f} s | {:.2f} s |\n", way.name, ratios.size(),
               100 * median(ratios), 100 * quantile(ratios, 0.9), seconds_to_verdict(way.samples, 1),
               seconds_to_verdict(way.samples, 1.03));
}

void run(std::span<char*> arguments) {
    constexpr int pairs_in_a_turn = 25;
    const Cpus cpus = allowed_cpus();
    if (arguments.size() != 2 || cpus.size() < 2)
        throw UsageError("usage, with two CPUs or more: run-noise SECONDS COMMAND");
    Launcher launcher(arguments[1]);
    std::vector<Way> ways{
        {"anywhere", [&] { return launcher.one_after_the_other({}, false); }},
        {"sharing a core", [&] { return launcher.one_after_the_other({current_cpu()}, false); }},
        {"sharing a core, padded", [&] { return launcher.one_after_the_other({current_cpu()}, true); }},
        {"at once on two cores", [&] { return launcher.run({{*cpus.begin()}, {*cpus.rbegin()}}, false); }}};
    const double end = steady_seconds() + static_cast<double>(parse_count(arguments[0], "SECONDS", 1));
    while (steady_seconds() < end) {
        for (Way& way : ways) {
            for (int pair = 0; pair < pairs_in_a_turn; ++pair) {
                const double start = steady_seconds();
                const std::vector<double> times = way.run_pair();
                way.samples.push_back({times[0], times[1], steady_seconds() - start});
            }
        }
    }
    fmt::print(
        "| way | pairs | median difference | 90th percentile | to `unchanged` | to find 3% "
        "|\n|---|---|---|---|---|---|\n");
    for (const Way& way : ways) print(way);
}

}  // namespace
}  // namespace regress

int main(int argc, char** argv) {
    return regress::run_bench(regress::run, argc, argv);
}
