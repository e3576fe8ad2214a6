// How far some points lie from where they are taken to be, with the machine's level integrated out. It is
// finer than a StepPosterior, since a change of a few percent matters beside a doubling too.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "search/run_log.hpp"
#include "stats/coin_test.hpp"
#include "stats/machine_filter.hpp"

namespace regress::search {

// The log of each point, above the machine's level.
using Heights = std::map<Point, double>;

class OffsetPosterior {
public:
    struct Setup {
        Heights heights;        // runs of other points are left out
        std::set<Point> free;   // these share one unknown offset
        double unit = 0;        // the smallest offset that is told from none
        double cold = 1;        // the share of first runs that are taken to be slowed
        std::size_t first = 0;  // of the readings
    };

    // The log outlives it, and has a run of one of the points.
    OffsetPosterior(const RunLog& log, Setup setup);

    // The same, with the free points' heights moved to where the offsets are finest.
    static OffsetPosterior centred(const RunLog& log, Setup setup);

    // Takes in the log's new runs.
    void catch_up();

    [[nodiscard]] const Heights& heights() const { return setup_.heights; }

    // Under a broad prior.
    [[nodiscard]] double quantile(double share) const;

    // The Bayes factor of such offsets beyond `least`, either way, against none.
    [[nodiscard]] double odds_beyond(double least) const;

    // For the next run of this point, of the log of its value.
    [[nodiscard]] stats::Forecast forecast(Point point) const;

private:
    struct Hypothesis {
        int offset;  // in cells
        int width;   // of the offsets that it stands for
        double prior;
        double log_likelihood;
        stats::MachineFilter filter;
    };

    [[nodiscard]] std::vector<double> chances() const;

    const RunLog* log_;
    Setup setup_;
    std::shared_ptr<const stats::LevelGrid> grid_;
    std::vector<Hypothesis> hypotheses_;  // by their offsets
    std::size_t seen_;
    std::size_t skipped_ = 0;  // runs, since the last that it took in
    bool is_paused_ = false;
};

}  // namespace regress::search
