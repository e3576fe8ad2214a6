// How often the statistics and the search are right, and in how many runs, on simulated machines.
//
//     error-rates [TRIALS [TRACE...]]
//
// A trace is a file of successive timings of one program, one a line. Traces replace the built-in noise.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <memory>
#include <set>
#include <span>

#include "results/errors.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"
#include "tests/support/simulation.hpp"

namespace regress::simulation {
namespace {

Noise replay(const std::filesystem::path& file) {
    std::ifstream input(file);
    const auto timings = std::make_shared<std::vector<double>>(std::istream_iterator<double>(input),
                                                               std::istream_iterator<double>());
    if (timings->empty() || !input.eof()) {
        throw UsageError(fmt::format("{}:{}: expected a timing; give one number a line", file.string(),
                                     timings->size() + 1));
    }
    return {file.filename().string(), [timings](std::uint64_t seed) -> Machine {
                return [timings, at = seed % timings->size()](double factor) mutable {
                    return factor * (*timings)[at++ % timings->size()];
                };
            }};
}

struct Tally {
    std::size_t right = 0;
    std::size_t wrong = 0;
    std::vector<double> runs;
    std::vector<double> builds;
};

Tally tally_compare(const Noise& noise, Planted planted, std::size_t trials) {
    const Change moved = planted.effect > 0 ? Change::up : Change::down;
    const Change truth = planted.effect == 0 ? Change::none : moved;
    Random random(1);
    Tally tally;
    while (tally.runs.size() < trials) {
        const PairedTest test = compare(noise.start(random.next()), planted, {}, 1000, random);
        if (test.change() != Change::unknown) ++(test.change() == truth ? tally.right : tally.wrong);
        tally.runs.push_back(2 * static_cast<double>(test.pairs()));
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

void print(const std::string& job, const Noise& noise, Planted planted, const Tally& tally) {
    const auto percent = [&](std::size_t count) {
        return 100 * static_cast<double>(count) / static_cast<double>(tally.runs.size());
    };
    fmt::print("{:<8} {:<13} {:>+5.0f}% {:>5.0f}% {:>6.1f}% {:>5.1f}% {:>6.0f} {:>6}\n", job, noise.name,
               100 * planted.effect, 100 * planted.share, percent(tally.right), percent(tally.wrong),
               median(tally.runs), tally.builds.empty() ? "" : fmt::format("{:.0f}", median(tally.builds)));
}

void run(std::span<char*> arguments) {
    const std::size_t trials = arguments.empty() ? 2000 : parse_count(arguments.front(), "TRIALS", 1);
    std::vector<Noise> machines;
    for (std::size_t i = 1; i < arguments.size(); ++i) machines.push_back(replay(arguments[i]));
    if (machines.empty()) machines = noises();

    fmt::print("job      noise         effect  share   right  wrong   runs builds\n");
    for (const Noise& noise : machines) {
        for (const Planted planted : {Planted{0}, {0.05}, {0.2}, {-0.2}, {0.5, 0.3}, {0.5, 0.2}}) {
            print("compare", noise, planted, tally_compare(noise, planted, trials));
        }
        const std::size_t bisects = std::max<std::size_t>(trials / 4, 1);
        for (const Planted planted : {Planted{0}, {0.05}, {0.1}, {0.5, 0.3}})
            print("bisect", noise, planted, tally_bisect(noise, one_step, planted, bisects));
        for (const auto& [job, plant] :
             {std::pair("two", &two_steps), {"merges", &among_merges}, {"broken", &among_broken}})
            print(job, noise, {0.1}, tally_bisect(noise, plant, {0.1}, bisects));
    }
}

}  // namespace
}  // namespace regress::simulation

int main(int argc, char** argv) try {
    regress::simulation::run(std::span(argv, argc).subspan(1));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
