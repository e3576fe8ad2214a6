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

Tally tally_bisect(const Noise& noise, Planted planted, std::size_t trials) {
    constexpr std::size_t commits = 256;
    Random random(1);
    Tally tally;
    while (tally.runs.size() < trials) {
        const Node culprit = 1 + random.below(commits);
        const History history{Graph::chain(commits + 1), {{culprit, planted}}};
        const Blame outcome = bisect(noise.start(random.next()), history, 12000, random);
        if (outcome.blamed == (planted.effect == 0 ? std::vector<Node>{} : std::vector{culprit})) {
            ++tally.right;
        } else if (!outcome.blamed.empty()) {
            ++tally.wrong;
        }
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
        for (const Planted planted : {Planted{0}, {0.05}, {0.1}, {0.5, 0.3}}) {
            print("bisect", noise, planted,
                  tally_bisect(noise, planted, std::max<std::size_t>(trials / 4, 1)));
        }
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
