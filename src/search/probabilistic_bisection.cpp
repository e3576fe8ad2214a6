#include "search/probabilistic_bisection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "search/split.hpp"
#include "util/ranges.hpp"

namespace regress::search {
namespace {

constexpr double sure_enough_to_try = 0.9;

// A change that is spread over many commits has no culprit: these end the search for one.
constexpr std::size_t most_suspects = 6;
constexpr std::size_t most_splits_for_each_halving = 3;

std::size_t place_of_largest(const std::vector<double>& values) {
    return std::ranges::max_element(values) - values.begin();
}

}  // namespace

ProbabilisticBisection::ProbabilisticBisection(Segment path, double size, Observations& observations)
    : path_(path), observations_(&observations), expected_effect_(size), residual_(size), cells_{{path}} {
    rebuild_posterior();
}

void ProbabilisticBisection::rebuild_posterior() {
    std::vector<double> weights;
    for (Cell& cell : cells_) {
        cell.open = cell.state == State::suspected && !observations_->are_identical(ends_of(cell.segment));
        cell.known =
            cell.state == State::explained ? observations_->estimate({ends_of(cell.segment)}).value : 0;
        cell.is_large_step =
            cell.state == State::explained && observations_->is_large_step(ends_of(cell.segment));
        weights.push_back(cell.open ? weight_of(cell.segment) : 0);
    }
    posterior_.reset();
    if (std::ranges::any_of(cells_, &Cell::open)) posterior_.emplace(weights, expected_effect_);
    observed_ = 0;
    catch_up();
}

void ProbabilisticBisection::catch_up() {
    if (!posterior_) return;
    const auto border_at = [&](Point point) -> std::optional<std::size_t> {
        if (point == path_.back().point) return cells_.size();
        const auto found =
            std::ranges::find(cells_, point, [](const Cell& cell) { return cell.segment.front().point; });
        return found != cells_.end() ? std::optional<std::size_t>(found - cells_.begin()) : std::nullopt;
    };
    for (const std::vector<PairObservation>& all = observations_->all(); observed_ < all.size();
         ++observed_) {
        const PairObservation& seen = all[observed_];
        const auto a = border_at(seen.points.a);
        const auto b = border_at(seen.points.b);
        if (!a || !b) continue;
        const auto [first, end] = std::minmax(*a, *b);
        if (std::ranges::any_of(std::span(cells_).subspan(first, end - first), &Cell::is_large_step))
            continue;
        double change = *a < *b ? seen.log_ratio : -seen.log_ratio;
        for (std::size_t i = first; i < end; ++i) change -= cells_[i].known;
        posterior_->observe(first, end, change, seen.noise);
    }
}

// Pairs are run until one more would cost more than the wasted builds that it would save.
double ProbabilisticBisection::sure_enough_to_build() const {
    const Costs costs = observations_->oracle().costs();
    const double to_treble_the_odds = observations_->pairs_to_tell(expected_effect_) / 3 * costs.pair;
    return 1 - std::clamp(to_treble_the_odds / std::max(costs.build, 1e-9), 0.01, 1 - sure_enough_to_try);
}

std::optional<Segment> ProbabilisticBisection::next_suspect() {
    Oracle& oracle = observations_->oracle();
    catch_up();
    review();
    while (posterior_ && !is_spent()) {
        const std::vector<double> chances = posterior_->probabilities();
        show(chances);
        const std::size_t likeliest = place_of_largest(chances);
        const Segment segment = cells_[likeliest].segment;
        // What is only inferred from its neighbours is measured once, so that all points stay linked. Between
        // values that never vary, the inference is exact.
        const bool is_known =
            !observations_->values(ends_of(segment)).empty() || observations_->are_values_exact();
        if (chances[likeliest] >= sure_enough_to_try && is_known) {
            const auto at = choose_split(segment, oracle, observations_->pairs_to_tell(expected_effect_));
            if (!at) {
                ++suspects_;
                return segment;
            }
            const Point point = segment[*at].point;
            if (chances[likeliest] >= sure_enough_to_build() || oracle.status(point) == BuildStatus::built) {
                if (!build_several(segment, point, oracle) && oracle.build(point)) split(likeliest, *at);
                continue;
            }
        }
        observations_->measure(worth_measuring(segment));
        catch_up();
        review_if_due();
    }
    return std::nullopt;
}

// A segment with a small part of the change can stay the likeliest for ever, as its pairs speak neither for
// it nor against it. The steepest one then gets a turn.
PointPair ProbabilisticBisection::worth_measuring(Segment likeliest) const {
    constexpr std::size_t pairs_between_looks = 16;
    PointPair best = ends_of(likeliest);
    const std::size_t pairs = observations_->values(best).size();
    if (pairs == 0 || pairs % pairs_between_looks != 0 || observations_->all().back().points != best)
        return best;
    for (const Cell& cell : cells_) {
        const PointPair points = ends_of(cell.segment);
        if (cell.open && observations_->estimate({points}).value > observations_->estimate({best}).value)
            best = points;
    }
    return best;
}

void ProbabilisticBisection::split(std::size_t cell, std::size_t at) {
    const Segment whole = cells_[cell].segment;
    cells_[cell] = {whole.subspan(at)};
    cells_.insert(cells_.begin() + static_cast<std::ptrdiff_t>(cell), {whole.first(at + 1)});
    ++splits_;
    rebuild_posterior();
    review();
}

bool ProbabilisticBisection::identical_builds_disagree() {
    Contrast identical;
    for (const Cell& cell : cells_) {
        if (cell.state != State::explained && observations_->are_identical(ends_of(cell.segment)))
            identical.push_back(ends_of(cell.segment));
    }
    if (identical.empty()) return false;
    const Estimate change = observations_->estimate(identical);
    const bool seem_to =
        change.value - 3 * change.error > std::max(observations_->least_size() / 2, expected_effect_ / 4);
    return (seem_to || !posterior_) && observations_->measure_until_decided(identical);
}

// The posterior only compares the segments with each other. This checks whether any of them holds a change of
// the expected size, and lowers that size if none does.
void ProbabilisticBisection::review() {
    if (identical_builds_disagree()) {
        observations_->distrust_identical_builds();
        expect_effect(residual_);
        return;
    }
    Cell* steepest = nullptr;
    double largest = 0;
    for (Cell& cell : cells_) {
        if (!cell.open) continue;
        const Estimate change = observations_->estimate({ends_of(cell.segment)});
        if (change.value + 3 * change.error > 0.75 * expected_effect_) return;
        if (change.value + change.error > largest) steepest = &cell;
        largest = std::max(largest, change.value + change.error);
    }
    expected_effect_ = largest;
    // No segment holds a third of the residual, so the change may be gradual. Bisecting only the steepest
    // shows that too, in far fewer builds.
    if (steepest != nullptr && expected_effect_ < residual_ / 3) {
        change_state(State::suspected, State::deferred);
        steepest->state = State::suspected;
    }
    if (!is_spent()) rebuild_posterior();
}

// A review takes time in proportion to the pairs so far.
void ProbabilisticBisection::review_if_due() {
    if (observed_ < reviewed_ + 4 + reviewed_ / 32) return;
    reviewed_ = observed_;
    review();
}

bool ProbabilisticBisection::is_spent() const {
    constexpr double most_pairs_for_a_small_part = 100;
    const bool too_faint = expected_effect_ < residual_ / 3 &&
                           observations_->pairs_to_tell(expected_effect_) > most_pairs_for_a_small_part;
    return expected_effect_ < 0.75 * observations_->least_size() || too_faint || suspects_ >= most_suspects ||
           splits_ >= most_splits_for_each_halving * (std::bit_width(path_.size()) + 1);
}

std::size_t ProbabilisticBisection::index_of(Segment segment) const {
    return std::ranges::find(cells_, segment.data(), [](const Cell& cell) { return cell.segment.data(); }) -
           cells_.begin();
}

double ProbabilisticBisection::probability_of(Segment segment) {
    catch_up();
    return posterior_ ? posterior_->probabilities().at(index_of(segment)) : 0;
}

LikeliestSegment ProbabilisticBisection::likeliest() const {
    if (!posterior_) return {};
    const std::vector<double> chances = posterior_->probabilities();
    const std::size_t index = place_of_largest(chances);
    return {ends_of(cells_[index].segment.subspan(1)), suspects_in(cells_[index].segment), chances[index]};
}

void ProbabilisticBisection::mark_explained(Segment suspect) {
    cells_.at(index_of(suspect)).state = State::explained;
    splits_ = suspects_ = 0;
    tried_again_ = false;
}

void ProbabilisticBisection::set_apart(Segment step) {
    std::vector<Cell> cells;
    for (const Cell& cell : cells_) {
        const PathStep* first = &cell.segment.front();
        const PathStep* last = &cell.segment.back();
        if (first >= &step.back() || last <= &step.front() || cell.state == State::explained) {
            cells.push_back(cell);
            continue;
        }
        if (first < &step.front()) cells.push_back({{first, &step.front() + 1}});
        cells.push_back(
            {{std::max(first, &step.front()), std::min(last, &step.back()) + 1}, State::explained});
        if (last > &step.back()) cells.push_back({{&step.back(), last + 1}});
    }
    cells_ = std::move(cells);
}

void ProbabilisticBisection::reject(Segment suspect) {
    cells_.at(index_of(suspect)).state = State::rejected;
    rebuild_posterior();
}

void ProbabilisticBisection::change_state(State from, State to) {
    for (Cell& cell : cells_) {
        if (cell.state == from) cell.state = to;
    }
}

void ProbabilisticBisection::expect_effect(double size) {
    expected_effect_ = residual_ = size;
    change_state(State::deferred, State::suspected);
    rebuild_posterior();
    if (std::ranges::none_of(cells_, &Cell::is_large_step)) return;
    // What was inferred across a large step is too rough for finding a smaller change.
    for (const Cell& cell : cells_) {
        if (cell.open && observations_->values(ends_of(cell.segment)).empty())
            observations_->measure(ends_of(cell.segment));
    }
}

bool ProbabilisticBisection::is_spread(double residual) const {
    return std::ranges::none_of(cells_, [&](const Cell& cell) {
        return cell.state != State::explained &&
               observations_->estimate({ends_of(cell.segment)}).value > 0.7 * residual;
    });
}

bool ProbabilisticBisection::try_again(double residual) {
    if (tried_again_ || is_spread(residual)) return false;
    tried_again_ = true;
    suspects_ = 0;
    change_state(State::rejected, State::suspected);
    expect_effect(residual);
    return true;
}

Contrast ProbabilisticBisection::residual() const {
    Contrast explained;
    for (const Cell& cell : cells_) {
        if (cell.state == State::explained) explained.push_back(ends_of(cell.segment));
    }
    return apart_from(ends_of(path_), explained);
}

std::vector<PointPair> ProbabilisticBisection::unexplained_stretches() const {
    std::vector<PointPair> stretches;
    for (const Cell& cell : cells_) {
        if (cell.state == State::explained) continue;
        const PointPair points = ends_of(cell.segment);
        if (stretches.empty() || stretches.back().b != points.a) stretches.push_back(points);
        stretches.back().b = points.b;
    }
    return stretches;
}

bool ProbabilisticBisection::forget(Point point) {
    const auto before =
        std::ranges::find(cells_, point, [](const Cell& cell) { return cell.segment.back().point; });
    if (cells_.end() - before < 2 || before->state == State::explained ||
        (before + 1)->state == State::explained)
        return false;
    *before = {{before->segment.begin(), (before + 1)->segment.end()}};
    cells_.erase(before + 1);
    splits_ -= std::min<std::size_t>(splits_, 1);
    rebuild_posterior();
    return true;
}

void ProbabilisticBisection::show(const std::vector<double>& chances) const {
    constexpr double halvings_worth_of_confirmation = 6;
    SearchProgress progress =
        progress_among(transformed(cells_, &Cell::segment), chances, observations_->oracle());
    progress.pairs_left =
        (progress.halvings + halvings_worth_of_confirmation) * observations_->pairs_to_tell(expected_effect_);
    observations_->oracle().show(progress);
}

}  // namespace regress::search
