// Simulated benchmark histories, for the tests and for bench/.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "stats/random.hpp"

namespace regress::simulation {

struct Weather {
    std::string name;
    // Values near 100, with no step in them. `noise` is the share by which a usual one is off.
    std::function<std::vector<double>(std::size_t size, double noise, stats::Random& random)> make;
};

// Plain noise first, then outliers, modes, drifts and others.
const std::vector<Weather>& weathers();

// Multiplies the values from `index` on.
void plant_step(std::vector<double>& values, std::size_t index, double ratio);

// Multiplies them by a factor that grows evenly from 1 at `from` to `ratio` just before `end`, and stays.
void plant_creep(std::vector<double>& values, std::size_t from, std::size_t end, double ratio);

}  // namespace regress::simulation
