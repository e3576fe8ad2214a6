// One posterior over the segment that holds a step, the step's size, whether first runs start cold, and the
// machine's level. Segments count from 0, and border k lies just before segment k.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "stats/machine_filter.hpp"

namespace regress::search {

class StepPosterior {
public:
    // The logs lie around `level` before the step, and about `step` from there after it.
    StepPosterior(std::size_t segments, double level, double step);

    // The new border has not been run.
    void split(std::size_t segment);

    // The prior of each segment. All are positive.
    void weigh(std::vector<double> weights) { weights_ = std::move(weights); }

    void observe(std::size_t border, double log, bool is_cold);
    void pause();

    // For each segment, if there is a step.
    [[nodiscard]] std::vector<double> chances() const;

    // That there is one of at least this share of the size that was expected.
    [[nodiscard]] double chance_of_step(double share) const;
    [[nodiscard]] double step() const;

    // For each border, what a run there is expected to tell of the segment, in bits.
    [[nodiscard]] std::vector<double> information() const;

    // What the next run would tell of a point that is as likely to lie before the step as after it.
    [[nodiscard]] double information_of_a_split() const;

private:
    struct Hypothesis {
        int size;  // in cells
        double cold;
        double log_weight;
        stats::MachineFilter filter;
    };

    // For each segment and hypothesis. With `is_there`, given that there is a step.
    [[nodiscard]] std::vector<std::vector<double>> joint(bool is_there) const;

    std::shared_ptr<const stats::LevelGrid> grid_;
    std::vector<std::vector<Hypothesis>> segments_;
    std::vector<double> weights_;
};

}  // namespace regress::search
