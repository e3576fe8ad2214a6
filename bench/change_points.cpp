// How often find_changes is fooled, how often it finds a planted change, and how long it takes.
// usage: change-points [TRIALS]
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "bench/main.hpp"
#include "stats/series_changes.hpp"
#include "tests/support/series.hpp"

namespace {

using namespace regress;
using namespace regress::stats;
using simulation::Weather;

constexpr double noise = 0.02;
constexpr double threshold = 0.02;

// The share of series for which `holds`, after `plant` has changed their values.
double percent_of(const Weather& weather, std::size_t size, int trials, Random& random, const auto& plant,
                  const auto& holds) {
    int count = 0;
    for (int trial = 0; trial < trials; ++trial) {
        std::vector<double> values = weather.make(size, noise, random);
        plant(values);
        count += holds(values) ? 1 : 0;
    }
    return 100.0 * count / trials;
}

// "Steady drift" is a creep, and in "waves" and "random walk" the level moves too.
void print_false_changes(int trials, Random& random) {
    fmt::print(
        "| noise (2%) | false steps, of 12, 30, 50, 100 and 1,000 points | creeps | unconfirmed jumps |\n"
        "|---|---|---|---|\n");
    for (const Weather& weather : simulation::weathers()) {
        std::array<std::string, 3> cells;
        for (const std::size_t size : {12, 30, 50, 100, 1000}) {
            std::array<int, 3> counts{};
            for (int trial = 0; trial < trials; ++trial) {
                const SeriesChanges found = find_changes(weather.make(size, noise, random), threshold);
                counts[0] += found.steps.empty() ? 0 : 1;
                counts[1] += found.creeps.empty() ? 0 : 1;
                counts[2] += found.jump ? 1 : 0;
            }
            for (std::size_t kind = 0; kind < cells.size(); ++kind)
                cells.at(kind) += fmt::format(" {:.2f}%", 100.0 * counts.at(kind) / trials);
        }
        fmt::print("| {} |{} |{} |{} |\n", weather.name, cells[0], cells[1], cells[2]);
    }
}

// Found means that it is the only step, and within five points of its place.
double percent_of_steps(const Weather& weather, std::size_t size, std::size_t index, double ratio, int trials,
                        Random& random) {
    return percent_of(
        weather, size, trials, random, [&](auto& values) { simulation::plant_step(values, index, ratio); },
        [&](const auto& values) {
            const std::vector<ChangePoint> steps = find_change_points(values, threshold);
            return steps.size() == 1 && steps[0].index + 5 >= index && steps[0].index <= index + 5;
        });
}

// Found means that some creep rises.
double percent_of_creeps(const Weather& weather, std::size_t size, std::size_t from, double ratio, int trials,
                         Random& random) {
    return percent_of(
        weather, size, trials, random,
        [&](auto& values) { simulation::plant_creep(values, from, size, ratio); },
        [&](const auto& values) {
            return std::ranges::any_of(find_changes(values, threshold).creeps,
                                       [](const ChangePoint& creep) { return creep.after > creep.before; });
        });
}

// Found means that a jump or a step starts at its place.
double percent_of_jumps(const Weather& weather, std::size_t size, std::size_t index, double ratio, int trials,
                        Random& random) {
    return percent_of(
        weather, size, trials, random, [&](auto& values) { simulation::plant_step(values, index, ratio); },
        [&](const auto& values) {
            const SeriesChanges found = find_changes(values, threshold);
            return (found.jump && found.jump->index == index) ||
                   (!found.steps.empty() && found.steps.back().index == index);
        });
}

double seconds_for_a_thousand(const Weather& weather, Random& random) {
    std::vector<std::vector<double>> all(1000);
    for (std::vector<double>& values : all) values = weather.make(1000, noise, random);
    const auto start = std::chrono::steady_clock::now();
    for (const std::vector<double>& values : all) find_changes(values, threshold);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void run(std::span<char*> arguments) {
    const int trials = static_cast<int>(trials_in(arguments, 2000));
    Random random(1);
    print_false_changes(trials, random);
    fmt::print(
        "\n| found | step: 5%, mid 200 | 10%, mid 200 | 10%, mid 30 | 20%, last 5 of 100 | creep: ×2 over 70 "
        "| "
        "20% over the last 50 of 200 | jump: ×3, last 2 of 40 | 30%, last of 40 | 1,000 × 1,000 |\n"
        "|---|---|---|---|---|---|---|---|---|---|\n");
    for (const Weather& weather : simulation::weathers()) {
        fmt::print("| {} |", weather.name);
        for (const double percent : {percent_of_steps(weather, 200, 100, 1.05, trials, random),
                                     percent_of_steps(weather, 200, 100, 1.1, trials, random),
                                     percent_of_steps(weather, 30, 15, 1.1, trials, random),
                                     percent_of_steps(weather, 100, 95, 1.2, trials, random),
                                     percent_of_creeps(weather, 70, 0, 2, trials, random),
                                     percent_of_creeps(weather, 200, 150, 1.2, trials, random),
                                     percent_of_jumps(weather, 40, 38, 3, trials, random),
                                     percent_of_jumps(weather, 40, 39, 1.3, trials, random)})
            fmt::print(" {:.0f}% |", percent);
        fmt::print(" {:.1f} s |\n", seconds_for_a_thousand(weather, random));
    }
}

}  // namespace

int main(int argc, char** argv) {
    return run_bench(run, argc, argv);
}
