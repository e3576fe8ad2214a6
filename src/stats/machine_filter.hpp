// A hidden Markov model of a machine, for runs that are not paired. Its state is the level, the log of what
// a run would now give, and the kind of noise around that. Both mostly stay, and sometimes jump. Logs are
// signed so that a stall raises them. It only steers: no error rate rests on it.
#pragma once

#include <array>
#include <cstddef>

namespace regress::stats {

// The levels that are told apart, and how likely a run is to lie some cells from its level.
class LevelGrid {
public:
    static constexpr int cells = 128;
    static constexpr std::size_t regimes = 5;
    using Masses = std::array<float, cells>;

    LevelGrid(double centre, double unit);

    [[nodiscard]] double unit() const { return unit_; }
    [[nodiscard]] double log_of(double cell) const { return origin_ + cell * unit_; }
    // It may lie outside the grid.
    [[nodiscard]] int cell_of(double log) const;

private:
    friend class MachineFilter;

    // At index i, for a run that lies `2 * cells - 1 - i` above its level.
    using Misses = std::array<float, std::size_t{4} * cells>;

    double origin_;
    double unit_;
    std::array<Misses, regimes> misses_{};
    Misses cold_misses_{};
};

// The forward filter: what the runs so far say of the state at the next one.
class MachineFilter {
public:
    // The grid outlives it.
    explicit MachineFilter(const LevelGrid& grid);

    // One that believes nothing, to `add` others to.
    static MachineFilter empty(const LevelGrid& grid);

    // Gives the likelihood of a run in this cell. It was slowed by a cold start with chance `cold`.
    double observe(int cell, double cold = 0);

    // The time of one run passes.
    void skip();

    // Much time passes, as in a build.
    void pause();

    // Mixes in the other's belief, for a run that lies `shift` cells above its level.
    void add(const MachineFilter& other, double weight, int shift);

    // The chance of each cell for the next run, times the weights that were added.
    [[nodiscard]] LevelGrid::Masses forecast() const;

private:
    void move_on(float jump, float change_of_regime);

    const LevelGrid* grid_;
    std::array<LevelGrid::Masses, LevelGrid::regimes> belief_{};
    LevelGrid::Masses habit_{};  // where the level has been, since machines return there
    float runs_ = 0;
};

}  // namespace regress::stats
