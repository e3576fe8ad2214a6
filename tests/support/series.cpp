#include "tests/support/series.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/simulation.hpp"

namespace regress::simulation {

using namespace search;
using namespace stats;

namespace {

// `shape` gives each value's distance from the level, in units of the noise, from its place between 0 and 1.
// It is copied for each series, and may keep a state.
template <typename Shape>
Weather weather(std::string name, Shape shape) {
    return {std::move(name), [shape](std::size_t size, double noise, Random& random) {
                Shape own = shape;
                std::vector<double> values(size);
                for (std::size_t i = 0; i < size; ++i)
                    values[i] = 100 * std::exp(noise * own(static_cast<double>(i) / static_cast<double>(size),
                                                           random));
                return values;
            }};
}

}  // namespace

const std::vector<Weather>& weathers() {
    static const std::vector<Weather> all{
        weather("plain", [](double, Random& random) { return normal(random); }),
        weather("heavy tails",
                [](double, Random& random) {
                    return normal(random) /
                           std::sqrt((std::pow(normal(random), 2) + std::pow(normal(random), 2)) / 2);
                }),
        weather("5% outliers",
                [](double, Random& random) {
                    return normal(random) + (random.uniform() < 0.05 ? 10 + 30 * random.uniform() : 0);
                }),
        weather("bursts of 3",
                [left = 0](double place, Random& random) mutable {
                    if (left < -8 && place < 0.8 && random.uniform() < 0.02) left = 3;
                    return normal(random) + (left-- > 0 ? 20 : 0);
                }),
        weather("two equal modes",
                [](double, Random& random) { return normal(random) + (random.coin() ? 10 : 0); }),
        weather("a rarer mode",
                [](double, Random& random) { return normal(random) + (random.uniform() < 0.2 ? 10 : 0); }),
        weather("coarse clock",
                [](double, Random& random) { return 3 * std::round(normal(random) / 3 + 0.2); }),
        weather("steady drift", [](double place, Random& random) { return normal(random) + 15 * place; }),
        weather("waves",
                [](double place, Random& random) {
                    return normal(random) + 4 * std::sin(3 * std::numbers::pi * place);
                }),
        weather("lingering noise",
                [last = 0.0](double, Random& random) mutable {
                    return last = 0.7 * last + 0.71 * normal(random);
                }),
        weather("random walk",
                [level = 0.0](double, Random& random) mutable {
                    return (level += 0.1 * normal(random)) + normal(random);
                }),
        weather("growing noise",
                [](double place, Random& random) { return normal(random) * (place < 0.7 ? 1 : 4); })};
    return all;
}

void plant_step(std::vector<double>& values, std::size_t index, double ratio) {
    for (; index < values.size(); ++index) values[index] *= ratio;
}

void plant_creep(std::vector<double>& values, std::size_t from, std::size_t end, double ratio) {
    for (std::size_t at = from; at < values.size(); ++at)
        values[at] *= std::pow(
            ratio, std::min(1.0, static_cast<double>(at - from) / static_cast<double>(end - 1 - from)));
}

}  // namespace regress::simulation
