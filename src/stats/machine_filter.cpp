#include "stats/machine_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regress::stats {
namespace {

using Masses = LevelGrid::Masses;
constexpr int cells = LevelGrid::cells;

struct Regime {
    float prior;
    double width;   // of the usual runs around the level
    double stalls;  // the share of runs far above it
    double dips;    // and far below it
};

constexpr std::array<Regime, LevelGrid::regimes> noise_regimes{{
    {0.15F, 0.004, 0.02, 0.002},
    {0.42F, 0.016, 0.06, 0.005},
    {0.13F, 0.02, 0.3, 0.08},
    {0.18F, 0.05, 0.12, 0.02},
    {0.12F, 0.2, 0.1, 0.02},
}};

// The mean size of a stall, and of a jump of the level.
constexpr double disturbance = 0.3;

// No state and no run is ever ruled out.
constexpr float least_mass = 1e-9F;
constexpr double least_miss = 2e-5;

// The mass of one cell under a density that falls off exponentially from zero upwards.
double exponential_mass(int distance, double mean_cells) {
    if (distance < 0) return 0;
    return std::exp(-std::max(distance - 0.5, 0.0) / mean_cells) - std::exp(-(distance + 0.5) / mean_cells);
}

// Student's t with five degrees of freedom.
double core_mass(int distance, double width_in_cells) {
    return 0.38 / width_in_cells * std::pow(1 + std::pow(distance / width_in_cells, 2) / 5, -3);
}

// Convolves each with a Laplace kernel of its own width, in linear time. Two take no longer than one.
void blur(Masses& one, double cells_of_one, Masses& other, double cells_of_other) {
    const auto keep_of = [](double mean_cells) { return static_cast<float>(mean_cells / (1 + mean_cells)); };
    const float keep_one = keep_of(cells_of_one);
    const float keep_other = keep_of(cells_of_other);
    float from_one = one.front();
    float from_other = other.front();
    const auto pass = [&](int cell) {
        one[cell] = from_one = keep_one * from_one + (1 - keep_one) * one[cell];
        other[cell] = from_other = keep_other * from_other + (1 - keep_other) * other[cell];
    };
    for (int cell = 0; cell < cells; ++cell) pass(cell);
    for (int cell = cells; cell-- > 0;) pass(cell);
}

}  // namespace

LevelGrid::LevelGrid(double centre, double unit) : origin_(centre - unit * cells / 2), unit_(unit) {
    const double far = std::max(disturbance / unit, 1.0);
    for (int index = 0; index < 4 * cells; ++index) {
        const int distance = 2 * cells - 1 - index;
        for (std::size_t each = 0; each < regimes; ++each) {
            const Regime& regime = noise_regimes[each];
            const double core = core_mass(distance, std::hypot(regime.width / unit, 0.6));
            misses_[each][index] = static_cast<float>(
                (1 - regime.stalls - regime.dips) * core + regime.stalls * exponential_mass(distance, far) +
                regime.dips * exponential_mass(-distance, far / 2) + least_miss);
        }
        const double wide = std::max(2 * far, 10.0);
        cold_misses_[index] = static_cast<float>(0.9 * exponential_mass(distance, wide) +
                                                 0.1 * exponential_mass(-distance, wide) + least_miss);
    }
}

int LevelGrid::cell_of(double log) const {
    constexpr double far_outside = 1e6;
    return static_cast<int>(std::lround(std::clamp((log - origin_) / unit_, -far_outside, far_outside)));
}

MachineFilter::MachineFilter(const LevelGrid& grid) : grid_(&grid) {
    for (std::size_t each = 0; each < belief_.size(); ++each)
        belief_[each].fill(noise_regimes[each].prior / cells);
}

MachineFilter MachineFilter::empty(const LevelGrid& grid) {
    MachineFilter filter(grid);
    filter.belief_ = {};
    return filter;
}

double MachineFilter::observe(int cell, double cold) {
    const int first = 2 * cells - 1 - std::clamp(cell, -cells, 2 * cells - 1);
    // Copies, with which the compiler can vectorise.
    const auto window = [&](const LevelGrid::Misses& misses) {
        Masses part;
        std::copy_n(misses.begin() + first, cells, part.begin());
        return part;
    };
    const Masses cold_misses = window(grid_->cold_misses_);
    const auto share = static_cast<float>(cold);
    Masses level{};
    for (std::size_t each = 0; each < belief_.size(); ++each) {
        const Masses misses = window(grid_->misses_[each]);
        Masses& own = belief_[each];
        for (int at = 0; at < cells; ++at) {
            own[at] *= (1 - share) * misses[at] + share * cold_misses[at];
            level[at] += own[at];
        }
    }
    const float likelihood = std::reduce(level.begin(), level.end());
    const float scale = 1 / likelihood;
    for (Masses& own : belief_) {
        for (float& mass : own) mass *= scale;
    }
    const float recent = 1 / std::min(++runs_, 30.0F);
    for (int at = 0; at < cells; ++at) habit_[at] += recent * (level[at] * scale - habit_[at]);
    skip();
    return likelihood;
}

void MachineFilter::skip() {
    if (runs_ > 0) move_on(0.03F, 0.03F);
}

void MachineFilter::pause() {
    if (runs_ > 0) move_on(0.6F, 0.4F);
}

// A jump draws the regime anew too. It goes to a level that was seen before, a little way, or anywhere.
void MachineFilter::move_on(float jump, float change_of_regime) {
    Masses level{};
    for (const Masses& own : belief_) {
        for (int at = 0; at < cells; ++at) level[at] += own[at];
    }
    Masses near = habit_;
    Masses far = level;
    blur(near, 0.04 / grid_->unit(), far, disturbance / grid_->unit());
    Masses anew{};
    for (int at = 0; at < cells; ++at)
        anew[at] = jump * (near[at] + far[at]) / 2 + (1 - jump) * change_of_regime * level[at];
    const float stay = (1 - jump) * (1 - change_of_regime);
    for (std::size_t each = 0; each < belief_.size(); ++each) {
        const Regime& regime = noise_regimes[each];
        // The level wanders by a quarter of the noise with each run.
        const auto side =
            static_cast<float>(std::min(std::pow(regime.width / 4 / grid_->unit(), 2) / 2, 0.3));
        Masses& own = belief_[each];
        std::array<float, cells + 2> old{own.front()};
        *std::ranges::copy(own, old.begin() + 1).out = own.back();
        const float prior = regime.prior;
        for (int at = 0; at < cells; ++at)
            own[at] = stay * ((1 - 2 * side) * old[at + 1] + side * (old[at] + old[at + 2])) +
                      prior * anew[at] + least_mass;
    }
}

void MachineFilter::add(const MachineFilter& other, double weight, int shift) {
    const auto share = static_cast<float>(weight);
    shift = std::clamp(shift, 1 - cells, cells - 1);
    for (std::size_t each = 0; each < belief_.size(); ++each) {
        const Masses& from = other.belief_[each];
        Masses moved{};
        const int kept = cells - std::abs(shift);
        std::copy_n(from.begin() + std::max(-shift, 0), kept, moved.begin() + std::max(shift, 0));
        // What leaves the grid stays at its edge.
        if (shift > 0) moved.back() += std::reduce(from.begin() + kept, from.end());
        if (shift < 0) moved.front() += std::reduce(from.begin(), from.end() - kept);
        for (int at = 0; at < cells; ++at) belief_[each][at] += share * moved[at];
    }
}

LevelGrid::Masses MachineFilter::forecast() const {
    Masses backwards{};
    for (std::size_t each = 0; each < belief_.size(); ++each) {
        for (int level = 0; level < cells; ++level) {
            const float mass = belief_[each][level];
            for (int at = 0; at < cells; ++at)
                backwards[at] += mass * grid_->misses_[each][cells + level + at];
        }
    }
    std::ranges::reverse(backwards);
    return backwards;
}

}  // namespace regress::stats
