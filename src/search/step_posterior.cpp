#include "search/step_posterior.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace regress::search {
namespace {

using stats::LevelGrid;
using stats::MachineFilter;

constexpr int cells_a_step = 12;

struct Size {
    int cells;
    double prior;
};

// A first look at the ends may have been only noise.
constexpr std::array<Size, 14> step_sizes{{{0, 30},
                                           {2, 20},
                                           {4, 10},
                                           {6, 6},
                                           {7, 3},
                                           {8, 3},
                                           {9, 3},
                                           {10, 3},
                                           {11, 3},
                                           {12, 3},
                                           {13, 3},
                                           {14, 3},
                                           {16, 4},
                                           {19, 4}}};
constexpr int least_step = 4;

// The share of first runs that are slowed, where warm-ups are needless and where they are not.
constexpr std::array cold_shares{0.02, 0.75};

constexpr double negligible = 1e-5;

// The mutual information between a run and which of these it comes from. Each adds up to its own chance.
double bits_between(const std::vector<const LevelGrid::Masses*>& forecasts) {
    std::array<double, LevelGrid::cells> mixed{};
    double whole = 0;
    double nats = 0;
    const auto x_log_x = [](double mass) { return mass > 0 ? mass * std::log(mass) : 0; };
    for (const LevelGrid::Masses* forecast : forecasts) {
        double own = 0;
        for (std::size_t cell = 0; cell < mixed.size(); ++cell) {
            mixed[cell] += (*forecast)[cell];
            own += (*forecast)[cell];
            nats += x_log_x((*forecast)[cell]);
        }
        nats -= x_log_x(own);
        whole += own;
    }
    for (const double mass : mixed) nats -= x_log_x(mass);
    return (nats + x_log_x(whole)) / whole / std::numbers::ln2;
}

}  // namespace

StepPosterior::StepPosterior(std::size_t segments, double level, double step)
    : grid_(std::make_shared<LevelGrid>(level + step / 2, std::abs(step) / cells_a_step)),
      weights_(segments, 1) {
    std::vector<Hypothesis> hypotheses;
    for (const Size size : step_sizes) {
        for (const double cold : cold_shares)
            hypotheses.push_back(
                {step > 0 ? size.cells : -size.cells, cold, std::log(size.prior), MachineFilter(*grid_)});
    }
    segments_.assign(segments, hypotheses);
}

void StepPosterior::split(std::size_t segment) {
    segments_.insert(segments_.begin() + static_cast<std::ptrdiff_t>(segment),
                     std::vector(segments_[segment]));
}

void StepPosterior::observe(std::size_t border, double log, bool is_cold) {
    const int cell = grid_->cell_of(log);
    for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
        for (Hypothesis& each : segments_[segment])
            each.log_weight += std::log(
                each.filter.observe(cell - (segment < border ? each.size : 0), is_cold ? each.cold : 0));
    }
}

void StepPosterior::pause() {
    for (std::vector<Hypothesis>& segment : segments_) {
        for (Hypothesis& each : segment) each.filter.pause();
    }
}

std::vector<std::vector<double>> StepPosterior::joint(bool is_there) const {
    const auto counts = [&](const Hypothesis& each) {
        return !is_there || std::abs(each.size) >= least_step;
    };
    double highest = -HUGE_VAL;
    for (const std::vector<Hypothesis>& segment : segments_) {
        for (const Hypothesis& each : segment)
            highest = counts(each) ? std::max(highest, each.log_weight) : highest;
    }
    std::vector<std::vector<double>> chances(segments_.size());
    double total = 0;
    for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
        for (const Hypothesis& each : segments_[segment])
            total += chances[segment].emplace_back(
                counts(each) ? weights_[segment] * std::exp(each.log_weight - highest) : 0);
    }
    for (std::vector<double>& own : chances) {
        for (double& chance : own) chance /= total;
    }
    return chances;
}

std::vector<double> StepPosterior::chances() const {
    std::vector<double> sums;
    for (const std::vector<double>& own : joint(true)) sums.push_back(std::reduce(own.begin(), own.end()));
    return sums;
}

double StepPosterior::chance_of_step(double share) const {
    double chance = 0;
    for (const std::vector<double>& own : joint(false)) {
        for (std::size_t each = 0; each < own.size(); ++each)
            chance += std::abs(segments_.front()[each].size) >= share * cells_a_step ? own[each] : 0;
    }
    return chance;
}

double StepPosterior::step() const {
    double cells = 0;
    for (const std::vector<double>& own : joint(true)) {
        for (std::size_t each = 0; each < own.size(); ++each)
            cells += own[each] * segments_.front()[each].size;
    }
    return cells * grid_->unit();
}

std::vector<double> StepPosterior::information() const {
    struct Forecasts {
        std::size_t segment;
        LevelGrid::Masses before;
        LevelGrid::Masses after;
    };
    const std::vector<std::vector<double>> weights = joint(true);
    std::vector<Forecasts> forecasts;
    for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
        if (std::ranges::max(weights[segment]) < negligible) continue;
        MachineFilter before = MachineFilter::empty(*grid_);
        MachineFilter after = before;
        for (std::size_t each = 0; each < weights[segment].size(); ++each) {
            if (weights[segment][each] < negligible) continue;
            const Hypothesis& hypothesis = segments_[segment][each];
            before.add(hypothesis.filter, weights[segment][each], 0);
            after.add(hypothesis.filter, weights[segment][each], hypothesis.size);
        }
        forecasts.push_back({segment, before.forecast(), after.forecast()});
    }
    std::vector<double> bits;
    while (bits.size() <= segments_.size()) {
        std::vector<const LevelGrid::Masses*> there;
        there.reserve(forecasts.size());
        for (const Forecasts& each : forecasts)
            there.push_back(each.segment < bits.size() ? &each.after : &each.before);
        bits.push_back(bits_between(there));
    }
    return bits;
}

double StepPosterior::information_of_a_split() const {
    const std::vector<std::vector<double>> weights = joint(true);
    MachineFilter before = MachineFilter::empty(*grid_);
    MachineFilter after = before;
    for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
        for (std::size_t each = 0; each < weights[segment].size(); ++each) {
            const Hypothesis& hypothesis = segments_[segment][each];
            before.add(hypothesis.filter, weights[segment][each], 0);
            after.add(hypothesis.filter, weights[segment][each], hypothesis.size);
        }
    }
    const std::array forecasts{before.forecast(), after.forecast()};
    return bits_between({forecasts.data(), &forecasts[1]});
}

}  // namespace regress::search
