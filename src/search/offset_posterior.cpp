#include "search/offset_posterior.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::search {
namespace {

// The widths of the offsets on either side of zero, in cells. They grow, since far ones need only be noticed.
constexpr std::array offset_widths{1, 1, 1, 1, 1, 1, 1, 3, 3, 3, 3, 5, 5, 5, 7, 9, 11, 15};

// Levels lie further above the undisturbed one than below it.
double centre_for(const RunLog& log, const OffsetPosterior::Setup& setup) {
    constexpr std::size_t recent = 24;
    std::vector<double> levels;
    for (const Reading& reading : log.all()) {
        if (setup.heights.contains(reading.point))
            levels.push_back(reading.log - setup.heights.at(reading.point));
    }
    return stats::quantile(std::span(levels).last(std::min(levels.size(), recent)), 0.25) + 25 * setup.unit;
}

}  // namespace

OffsetPosterior::OffsetPosterior(const RunLog& log, Setup setup)
    : log_(&log),
      setup_(std::move(setup)),
      grid_(std::make_shared<stats::LevelGrid>(centre_for(log, setup_), setup_.unit)),
      seen_(setup_.first) {
    const auto add = [&](int offset, int width) {
        hypotheses_.push_back(
            {offset, width, width / (15.0 + std::abs(offset)), 0, stats::MachineFilter(*grid_)});
    };
    add(0, 1);
    int covered = 0;
    for (const int width : offset_widths) {
        add(covered + (width + 1) / 2, width);
        add(-covered - (width + 1) / 2, width);
        covered += width;
    }
    std::ranges::sort(hypotheses_, {}, &Hypothesis::offset);
    catch_up();
}

OffsetPosterior OffsetPosterior::centred(const RunLog& log, Setup setup) {
    constexpr int most_moves = 4;
    for (int moves = 0;; ++moves) {
        OffsetPosterior posterior(log, setup);
        const double offset = posterior.quantile(0.5);
        if (std::abs(offset) < 4 * setup.unit || moves == most_moves) return posterior;
        for (const Point point : setup.free) setup.heights.at(point) += offset;
    }
}

void OffsetPosterior::catch_up() {
    for (; seen_ < log_->all().size(); ++seen_) {
        const Reading& reading = log_->all()[seen_];
        is_paused_ = is_paused_ || reading.follows_pause;
        if (!setup_.heights.contains(reading.point) || (reading.is_cold && setup_.cold == 1)) {
            ++skipped_;
            continue;
        }
        const int cell = grid_->cell_of(reading.log - setup_.heights.at(reading.point));
        const bool is_free = setup_.free.contains(reading.point);
        for (Hypothesis& each : hypotheses_) {
            if (is_paused_) each.filter.pause();
            for (std::size_t run = 0; run < skipped_ && !is_paused_; ++run) each.filter.skip();
            each.log_likelihood += std::log(
                each.filter.observe(cell - (is_free ? each.offset : 0), reading.is_cold ? setup_.cold : 0));
        }
        is_paused_ = false;
        skipped_ = 0;
    }
}

std::vector<double> OffsetPosterior::chances() const {
    const double highest = std::ranges::max(transformed(hypotheses_, &Hypothesis::log_likelihood));
    std::vector<double> weights = transformed(hypotheses_, [&](const Hypothesis& each) {
        return each.prior * std::exp(each.log_likelihood - highest);
    });
    const double total = std::reduce(weights.begin(), weights.end());
    for (double& weight : weights) weight /= total;
    return weights;
}

double OffsetPosterior::quantile(double share) const {
    const std::vector<double> weights = chances();
    std::size_t at = 0;
    for (; at + 1 < weights.size() && share > weights[at]; ++at) share -= weights[at];
    const Hypothesis& found = hypotheses_[at];
    return grid_->unit() * (found.offset + found.width * (std::min(share / weights[at], 1.0) - 0.5));
}

double OffsetPosterior::odds_beyond(double least) const {
    const double of_none = hypotheses_[hypotheses_.size() / 2].log_likelihood;
    double odds = 0;
    double priors = 0;
    for (const Hypothesis& each : hypotheses_) {
        priors += each.prior;
        if (std::abs(each.offset) * grid_->unit() > least)
            odds += each.prior * std::exp(std::min(each.log_likelihood - of_none, 100.0));
    }
    return odds / priors;
}

stats::Forecast OffsetPosterior::forecast(Point point) const {
    const std::vector<double> weights = chances();
    stats::MachineFilter mixed = stats::MachineFilter::empty(*grid_);
    for (std::size_t at = 0; at < weights.size(); ++at) {
        if (weights[at] > 1e-9)
            mixed.add(hypotheses_[at].filter, weights[at],
                      setup_.free.contains(point) ? hypotheses_[at].offset : 0);
    }
    const stats::LevelGrid::Masses masses = mixed.forecast();
    return {log_->sign() * (grid_->log_of(0) + setup_.heights.at(point)),
            log_->sign() * grid_->unit(),
            {masses.begin(), masses.end()}};
}

}  // namespace regress::search
