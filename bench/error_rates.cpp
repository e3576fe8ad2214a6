// How often the statistics and the search are right, and in how many runs, on simulated machines.
//
//     error-rates compare|fast|bisect [TRIALS [TRACE...]]
//
// It prints a Markdown table. Runs are medians, without warm-ups.
// A trace is a file of successive timings of one program, one a line. Traces replace the built-in noise.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iterator>
#include <set>
#include <span>

#include "bench/main.hpp"
#include "stats/summary.hpp"
#include "tests/support/simulation.hpp"
#include "util/errors.hpp"

namespace regress::simulation {

using namespace search;
using namespace stats;

namespace {

struct Tally {
    std::size_t right = 0;
    std::size_t wrong = 0;
    std::vector<double> runs;
    std::vector<double> builds;
};

// Stalls that a timer causes, in step with the pairs.
Machine periodic(std::uint64_t seed) {
    return [random = Random(seed), run = seed](double factor) mutable {
        return factor * std::exp((++run % 4 == 0 ? 0.3 : 0) + 0.015 * normal(random));
    };
}

Tally tally_compare(const Noise& noise, Planted planted, bool fast, std::size_t trials) {
    const Change moved = planted.effect > 0 ? Change::up : Change::down;
    const Change truth = planted.effect == 0 ? Change::none : moved;
    Random random(1);
    Tally tally;
    while (tally.runs.size() < trials) {
        const PairedTest test = compare(noise.start(random.next()), planted, {.fast = fast}, 1000, random);
        if (test.change() != Change::unknown) ++(test.change() == truth ? tally.right : tally.wrong);
        tally.runs.push_back(static_cast<double>(test.runs()));
    }
    return tally;
}

// Plants the change in a history, and gives the candidates that each cause should have.
using Causes = std::vector<std::vector<Node>>;
using Planter = Causes (*)(History&, Planted, Random&);

constexpr std::size_t commits = 256;

Causes one_step(History& history, Planted planted, Random& random) {
    const Node culprit = 1 + random.below(commits);
    history.steps = {{culprit, planted}};
    return planted.effect == 0 ? Causes() : Causes{{culprit}};
}

Causes two_steps(History& history, Planted planted, Random& random) {
    std::set<Node> culprits;
    while (culprits.size() < 2) culprits.insert(1 + random.below(commits));
    history.steps = {{*culprits.begin(), planted}, {*culprits.rbegin(), planted}};
    return {{*culprits.begin()}, {*culprits.rbegin()}};
}

Causes among_merges(History& history, Planted planted, Random& random) {
    history.graph = merged_branches(commits / 8, random);
    return one_step(history, planted, random);
}

Causes among_broken(History& history, Planted planted, Random& random) {
    std::set<Node> broken;
    while (broken.size() < commits / 4) {
        const Node start = 1 + random.below(commits - 1);
        for (Node node = std::min(commits, start + 1 + random.below(6)); node-- > start;) broken.insert(node);
    }
    history.broken.assign(broken.begin(), broken.end());
    std::vector<Node> candidates = one_step(history, planted, random).front();
    while (broken.contains(candidates.front() - 1))
        candidates.insert(candidates.begin(), candidates.front() - 1);
    while (broken.contains(candidates.back())) candidates.push_back(candidates.back() + 1);
    return {candidates};
}

Tally tally_bisect(const Noise& noise, Planter plant, Planted planted, std::size_t trials) {
    Random random(1);
    Tally tally;
    while (tally.runs.size() < trials) {
        History history{Graph::chain(commits + 1)};
        const Causes truth = plant(history, planted, random);
        const Blame outcome = bisect(noise.start(random.next()), history, 12000, random);
        const auto is_innocent = [&](const std::vector<Node>& blamed) {
            return std::ranges::none_of(
                truth, [&](const auto& cause) { return std::ranges::includes(blamed, cause); });
        };
        tally.right += outcome.blamed == truth ? 1 : 0;
        tally.wrong += std::ranges::any_of(outcome.blamed, is_innocent) ? 1 : 0;
        tally.runs.push_back(static_cast<double>(outcome.runs));
        tally.builds.push_back(static_cast<double>(outcome.builds));
    }
    return tally;
}

using Cell = std::function<Tally(const Noise&)>;

void print_row(std::string_view change, const std::vector<Noise>& machines, const Cell& cell) {
    fmt::print("| {} |", change);
    std::set<double> builds;
    for (const Noise& noise : machines) {
        const Tally tally = cell(noise);
        const auto percent = [&](std::size_t count) {
            return std::round(1000 * static_cast<double>(count) / static_cast<double>(tally.runs.size())) /
                   10;
        };
        fmt::print(" {:g} / {:g} / {:.0f} |", percent(tally.right), percent(tally.wrong), median(tally.runs));
        if (!tally.builds.empty()) builds.insert(std::round(median(tally.builds)));
    }
    if (builds.size() > 2) builds = {*builds.begin(), *builds.rbegin()};
    fmt::print("{}\n", builds.empty() ? "" : fmt::format(" {:.0f} |", fmt::join(builds, " to ")));
    std::fflush(stdout);
}

void print_comparisons(const std::vector<Noise>& machines, bool fast, std::size_t trials) {
    const std::vector<std::pair<const char*, Planted>> changes{{"no change", {}},
                                                               {"5% more spread", {.spread = 0.05}},
                                                               {"+2%", {0.02}},
                                                               {"+5%", {0.05}},
                                                               {"−5%", {-0.05}},
                                                               {"+20%", {0.2}},
                                                               {"+50% in 30% of runs", {0.5, 0.3}},
                                                               {"+50% in 20% of runs", {0.5, 0.2}}};
    for (const auto& change : changes) {
        // Telling a rate from alpha takes more trials.
        const std::size_t times = &change == &changes.front() ? 10 : 1;
        print_row(change.first, machines, [&](const Noise& noise) {
            return tally_compare(noise, change.second, fast, times * trials);
        });
    }
}

void print_bisects(const std::vector<Noise>& machines, std::size_t trials) {
    const auto print = [&](std::string_view change, Planter plant, Planted planted) {
        print_row(change, machines,
                  [&](const Noise& noise) { return tally_bisect(noise, plant, planted, trials); });
    };
    print("no change", one_step, {});
    print("+5%", one_step, {0.05});
    print("+10%", one_step, {0.1});
    print("+100%", one_step, {1});
    print("+50% in 30% of runs", one_step, {0.5, 0.3});
    print("two of +10%", two_steps, {0.1});
    print("+10% among 32 merges", among_merges, {0.1});
    print("+10%, a quarter broken", among_broken, {0.1});
}

void run(std::span<char*> arguments) {
    const std::string job = arguments.empty() ? "" : arguments.front();
    if (job != "compare" && job != "fast" && job != "bisect")
        throw UsageError("usage: error-rates compare|fast|bisect [TRIALS [TRACE...]]");
    const std::size_t trials = trials_in(arguments.subspan(1), job == "bisect" ? 300 : 2000);
    std::vector<Noise> machines;
    for (std::size_t i = 2; i < arguments.size(); ++i) machines.push_back(replay(arguments[i]));
    if (machines.empty()) {
        machines = noises();
        machines.insert(machines.end() - 1, {"periodic", periodic});
    }

    std::vector<std::string> titles{"change"};
    std::ranges::transform(machines, std::back_inserter(titles), &Noise::name);
    if (job == "bisect") titles.emplace_back("builds");
    fmt::print("| {} |\n|{}|\n", fmt::join(titles, " | "),
               fmt::join(std::vector<std::string>(titles.size(), "---"), "|"));
    if (job == "bisect") {
        print_bisects(machines, trials);
    } else {
        print_comparisons(machines, job == "fast", trials);
    }
}

}  // namespace
}  // namespace regress::simulation

int main(int argc, char** argv) {
    return regress::run_bench(regress::simulation::run, argc, argv);
}
