// How often find_change_points is fooled, how often it finds a planted step, and how long it takes.
// usage: change-points [TRIALS]
#include "stats/change_points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <span>

#include "bench/main.hpp"
#include "tests/support/series.hpp"

namespace {

using namespace regress;
using namespace regress::stats;
using simulation::Weather;

constexpr double noise = 0.02;
constexpr double threshold = 0.02;

double percent_fooled(const Weather& weather, std::size_t size, int trials, Random& random) {
    int fooled = 0;
    for (int trial = 0; trial < trials; ++trial)
        fooled += find_change_points(weather.make(size, noise, random), threshold).empty() ? 0 : 1;
    return 100.0 * fooled / trials;
}

// Found means that it is the only change, and within five points of its place.
double percent_found(const Weather& weather, std::size_t size, std::size_t index, double ratio, int trials,
                     Random& random) {
    int found = 0;
    for (int trial = 0; trial < trials; ++trial) {
        std::vector<double> values = weather.make(size, noise, random);
        simulation::plant_step(values, index, ratio);
        const std::vector<ChangePoint> changes = find_change_points(values, threshold);
        found +=
            changes.size() == 1 && changes[0].index + 5 >= index && changes[0].index <= index + 5 ? 1 : 0;
    }
    return 100.0 * found / trials;
}

double seconds_for_a_thousand(const Weather& weather, Random& random) {
    std::vector<std::vector<double>> all(1000);
    for (std::vector<double>& values : all) values = weather.make(1000, noise, random);
    const auto start = std::chrono::steady_clock::now();
    for (const std::vector<double>& values : all) find_change_points(values, threshold);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void run(std::span<char*> arguments) {
    const int trials = static_cast<int>(trials_in(arguments, 2000));
    Random random(1);
    fmt::print(
        "| noise (2%) | false, of 12 points | 30 | 100 | 1,000 | found: 5% step, mid 200 | 10%, mid 200 | "
        "10%, mid 30 "
        "| 20%, last 5 of 100 | 1,000 × 1,000 |\n|---|---|---|---|---|---|---|---|---|---|\n");
    for (const Weather& weather : simulation::weathers()) {
        fmt::print("| {} |", weather.name);
        for (const std::size_t size : {12, 30, 100, 1000})
            fmt::print(" {:.1f}% |", percent_fooled(weather, size, trials, random));
        fmt::print(" {:.0f}% |", percent_found(weather, 200, 100, 1.05, trials, random));
        fmt::print(" {:.0f}% |", percent_found(weather, 200, 100, 1.1, trials, random));
        fmt::print(" {:.0f}% |", percent_found(weather, 30, 15, 1.1, trials, random));
        fmt::print(" {:.0f}% |", percent_found(weather, 100, 95, 1.2, trials, random));
        fmt::print(" {:.1f} s |\n", seconds_for_a_thousand(weather, random));
    }
}

}  // namespace

int main(int argc, char** argv) {
    return run_bench(run, argc, argv);
}
