#pragma once

#include <cstddef>
#include <exception>
#include <vector>

#include "results/row.hpp"
#include "search/oracle.hpp"

namespace regress::search {

struct Reading {
    Point point = 0;
    double value = 0;
    double log = 0;  // signed so that a stall raises it
    bool is_cold = false;
    bool follows_pause = false;
};

// A run gave no value that has a log: a zero, or only a bound.
class Unreadable : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "single runs cannot judge this"; }
};

// Every single run of one search, in order. Whatever runs a point throws Unreadable, and what the oracle
// does.
class RunLog {
public:
    RunLog(Oracle& oracle, Change worse) : oracle_(&oracle), sign_(worse == Change::up ? 1 : -1) {}

    [[nodiscard]] Oracle& oracle() const { return *oracle_; }
    [[nodiscard]] double sign() const { return sign_; }

    void run(Point point) { add(oracle_->run_alone(point)); }
    const Reading& run_either(PointPair points) { return add(oracle_->run_either(points)); }
    const Reading& add(const SingleRun& run);
    void add(PointPair points, const stats::Pair& pair);

    // The machine may change before the next run.
    void pause() { is_paused_ = true; }
    [[nodiscard]] bool is_paused() const { return is_paused_; }

    [[nodiscard]] const std::vector<Reading>& all() const { return all_; }
    [[nodiscard]] bool has_run(Point point) const;

    // Without the cold ones.
    [[nodiscard]] std::vector<double> values_of(Point point) const;

    // Whether many runs have shown that each point always gives the same value.
    [[nodiscard]] bool are_values_exact() const;

    // Whether the values come in ticks that are not far smaller than such a step, as from a coarse clock.
    [[nodiscard]] bool is_too_coarse_for(double step) const;

    // Runs of different points that followed each other, from the reading at `first` on. None is used twice.
    [[nodiscard]] std::vector<std::pair<PointPair, stats::Pair>> neighbours(std::size_t first) const;

private:
    Oracle* oracle_;
    double sign_;
    std::vector<Reading> all_;
    bool is_paused_ = false;
};

}  // namespace regress::search
