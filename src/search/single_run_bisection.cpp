#include "search/single_run_bisection.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "search/split.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::search {
namespace {

// Where that costs no build, or a cheap one.
constexpr double sure_enough_to_split = 0.85;

}  // namespace

SingleRunBisection::SingleRunBisection(Path path, Sides known, double step, RunLog& log)
    : path_(std::move(path)),
      known_(std::move(known)),
      step_(step),
      log_(&log),
      borders_{0, path_.size() - 1},
      posterior_(without_runs()) {
    catch_up();
}

Segment SingleRunBisection::segment_at(std::size_t index) const {
    return std::span(path_).subspan(borders_[index], borders_[index + 1] - borders_[index] + 1);
}

std::optional<std::size_t> SingleRunBisection::border_of(Point point) const {
    const auto found =
        std::ranges::find(borders_, point, [&](std::size_t place) { return path_[place].point; });
    if (found != borders_.end()) return found - borders_.begin();
    if (!known_.contains(point)) return std::nullopt;
    return known_.at(point) ? borders_.size() - 1 : 0;
}

StepPosterior SingleRunBisection::without_runs() const {
    std::vector<double> levels;
    for (const Reading& reading : log_->all()) {
        const auto border = border_of(reading.point);
        if (border == 0U || border == borders_.size() - 1)
            levels.push_back(reading.log - (border == 0U ? 0 : step_));
    }
    return {borders_.size() - 1, stats::median(levels), step_};
}

void SingleRunBisection::start_over() {
    posterior_ = without_runs();
    seen_ = 0;
    has_paused_ = false;
    weigh();
    catch_up();
}

// Identical builds are hardly ever a step apart.
void SingleRunBisection::weigh() {
    constexpr double weight_if_identical = 1e-4;
    std::vector<double> weights;
    while (weights.size() + 1 < borders_.size()) {
        const Segment segment = segment_at(weights.size());
        weights.push_back(weight_of(segment) *
                          (log_->oracle().are_identical(ends_of(segment)) ? weight_if_identical : 1));
    }
    posterior_.weigh(std::move(weights));
}

void SingleRunBisection::catch_up() {
    for (; seen_ < log_->all().size(); ++seen_) {
        const Reading& reading = log_->all()[seen_];
        if (reading.follows_pause && !std::exchange(has_paused_, true)) posterior_.pause();
        const auto border = border_of(reading.point);
        if (!border) continue;
        posterior_.observe(*border, reading.log, reading.is_cold);
        has_paused_ = false;
    }
    if (log_->is_paused() && !std::exchange(has_paused_, true)) posterior_.pause();
}

void SingleRunBisection::split(std::size_t segment, std::size_t at) {
    Oracle& oracle = log_->oracle();
    const Segment whole = segment_at(segment);
    const Point point = whole[at].point;
    const bool was_built = oracle.status(point) == BuildStatus::built;
    const bool is_usable = !build_several(whole, point, oracle) && oracle.build(point);
    if (!was_built && oracle.costs().build > 0) log_->pause();
    if (!is_usable) return;
    borders_.insert(borders_.begin() + static_cast<std::ptrdiff_t>(segment) + 1, borders_[segment] + at);
    if (log_->has_run(point)) {
        start_over();
        return;
    }
    posterior_.split(segment);
    weigh();
    if (!oracle.are_identical({whole.front().point, point}) &&
        !oracle.are_identical({point, whole.back().point}))
        run(segment + 1);
}

void SingleRunBisection::run(std::size_t border) {
    try {
        log_->run(path_[borders_[border]].point);
    } catch (const Unusable&) {
        if (border == 0 || border + 1 == borders_.size()) throw;
        borders_.erase(borders_.begin() + static_cast<std::ptrdiff_t>(border));
        start_over();
    }
}

// Of points that tell as much, the nearest is best, since other commits move the far ones a little.
std::size_t SingleRunBisection::most_telling(std::size_t likeliest) const {
    const Costs costs = log_->oracle().costs();
    std::vector<double> worth = posterior_.information();
    for (std::size_t border = 0; border < worth.size(); ++border) {
        worth[border] *=
            std::pow(0.97, std::abs(static_cast<double>(border) - static_cast<double>(likeliest) - 0.5));
        if (!log_->oracle().is_at_hand(path_[borders_[border]].point))
            worth[border] *= costs.pair / (costs.pair + 2 * costs.build);
    }
    return std::ranges::max_element(worth) - worth.begin();
}

// Runs are made until one more would cost more than the wasted builds that it would save.
double SingleRunBisection::sure_enough_to_build() const {
    const Costs costs = log_->oracle().costs();
    return 1 - std::clamp(costs.pair / std::max(costs.build, 1e-9), 0.01, 1 - sure_enough_to_split);
}

std::optional<Segment> SingleRunBisection::next_suspect(double sure, std::size_t most_runs) {
    constexpr double too_doubtful = 0.1;
    Oracle& oracle = log_->oracle();
    for (catch_up(); log_->all().size() < most_runs && posterior_.chance_of_step(0.3) > too_doubtful;
         catch_up()) {
        if (log_->is_too_coarse_for(step_)) break;
        const std::vector<double> chances = posterior_.chances();
        show(chances);
        const std::size_t likeliest = std::ranges::max_element(chances) - chances.begin();
        const Segment segment = segment_at(likeliest);
        const auto at = choose_split(segment, oracle, 1);
        if (!at && chances[likeliest] >= sure) return segment;
        const bool is_free = at && oracle.status(segment[*at].point) == BuildStatus::built;
        if (at && chances[likeliest] >= (is_free ? sure_enough_to_split : sure_enough_to_build())) {
            split(likeliest, *at);
        } else {
            run(most_telling(likeliest));
        }
    }
    return std::nullopt;
}

const StepPosterior& SingleRunBisection::posterior() {
    catch_up();
    return posterior_;
}

double SingleRunBisection::probability_of(Segment segment) {
    const auto index = std::ranges::find(borders_, segment.data() - path_.data()) - borders_.begin();
    return posterior().chances().at(index);
}

Segment SingleRunBisection::likeliest_segment() const {
    const std::vector<double> chances = posterior_.chances();
    return segment_at(std::ranges::max_element(chances) - chances.begin());
}

LikeliestSegment SingleRunBisection::likeliest() const {
    const Segment segment = likeliest_segment();
    return {ends_of(segment.subspan(1)), suspects_in(segment), std::ranges::max(posterior_.chances())};
}

Sides SingleRunBisection::sides_around(Segment segment) const {
    Sides sides = known_;
    for (const std::size_t place : borders_) sides[path_[place].point] = &path_[place] >= &segment.back();
    return sides;
}

void SingleRunBisection::show(const std::vector<double>& chances) const {
    constexpr double pairs_to_confirm = 6;
    std::vector<Segment> segments;
    while (segments.size() < chances.size()) segments.push_back(segment_at(segments.size()));
    SearchProgress progress = progress_among(segments, chances, log_->oracle());
    progress.pairs_left =
        (progress.halvings + pairs_to_confirm) / std::max(posterior_.information_of_a_split(), 0.2);
    log_->oracle().show(progress);
}

}  // namespace regress::search
