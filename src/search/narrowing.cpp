#include "search/narrowing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "search/split.hpp"

namespace regress {
namespace {

constexpr double sure_enough_to_try = 0.9;

// A change that is spread over many commits has no culprit: these end the search for one.
constexpr std::size_t most_suspects = 6;
constexpr std::size_t most_splits_for_each_halving = 3;

std::size_t place_of_largest(const std::vector<double>& values) {
    return std::ranges::max_element(values) - values.begin();
}

}  // namespace

Narrowing::Narrowing(Stretch line, double size, Survey& survey)
    : line_(line), survey_(&survey), aim_(size), rest_(size), cells_{{line}} {
    believe_anew();
}

void Narrowing::believe_anew() {
    std::vector<double> weights;
    for (Cell& cell : cells_) {
        const Stretch stops = cell.stretch.subspan(1);
        cell.open = cell.state == State::suspected && !survey_->twins(ends_of(cell.stretch));
        cell.known = cell.state == State::explained ? survey_->estimate({ends_of(cell.stretch)}).value : 0;
        cell.known_leap = cell.state == State::explained && survey_->is_leap(ends_of(cell.stretch));
        cell.heaviest = stops[stops.size() / 2].point;
        cell.suspects = 0;
        double heaviest = stops[stops.size() / 2].weight;
        double& weight = weights.emplace_back();
        for (const Stop& stop : stops) {
            weight += cell.open ? stop.weight : 0;
            cell.suspects += stop.suspects;
            if (stop.weight > heaviest) cell.heaviest = stop.point;
            heaviest = std::max(heaviest, stop.weight);
        }
    }
    belief_.reset();
    if (std::ranges::any_of(cells_, &Cell::open)) belief_.emplace(weights, aim_);
    observed_ = 0;
    catch_up();
}

void Narrowing::catch_up() {
    if (!belief_) return;
    const auto border_at = [&](Point point) -> std::optional<std::size_t> {
        if (point == line_.back().point) return cells_.size();
        const auto found =
            std::ranges::find(cells_, point, [](const Cell& cell) { return cell.stretch.front().point; });
        return found != cells_.end() ? std::optional<std::size_t>(found - cells_.begin()) : std::nullopt;
    };
    for (const std::vector<Observation>& all = survey_->observations(); observed_ < all.size(); ++observed_) {
        const Observation& seen = all[observed_];
        const auto a = border_at(seen.probe.a);
        const auto b = border_at(seen.probe.b);
        if (!a || !b) continue;
        const auto [first, end] = std::minmax(*a, *b);
        if (std::ranges::any_of(std::span(cells_).subspan(first, end - first), &Cell::known_leap)) continue;
        double change = *a < *b ? seen.log_ratio : -seen.log_ratio;
        for (std::size_t i = first; i < end; ++i) change -= cells_[i].known;
        belief_->observe(first, end, change, seen.noise);
    }
}

// Pairs are bought until one more would cost more than the wasted builds that it would save.
double Narrowing::sure_enough_to_build() const {
    const Costs costs = survey_->lab().costs();
    const double to_treble_the_odds = survey_->pairs_to_tell(aim_) / 3 * costs.pair;
    return 1 - std::clamp(to_treble_the_odds / std::max(costs.build, 1e-9), 0.01, 1 - sure_enough_to_try);
}

std::optional<Stretch> Narrowing::next_suspect() {
    Lab& lab = survey_->lab();
    catch_up();
    review();
    while (belief_ && !is_spent()) {
        const std::vector<double> chances = belief_->probabilities();
        show(chances);
        const std::size_t likeliest = place_of_largest(chances);
        const Stretch stretch = cells_[likeliest].stretch;
        // What is only inferred from its neighbours is measured once, so that all points stay linked.
        if (chances[likeliest] >= sure_enough_to_try && !survey_->values(ends_of(stretch)).empty()) {
            const auto at = choose_split(stretch, lab, survey_->pairs_to_tell(aim_));
            if (!at) {
                ++suspects_;
                return stretch;
            }
            const Point point = stretch[*at].point;
            if (chances[likeliest] >= sure_enough_to_build() || lab.standing(point) == Standing::built) {
                if (!build_several(stretch, point) && lab.build(point)) split(likeliest, *at);
                continue;
            }
        }
        survey_->measure(ends_of(stretch));
        catch_up();
        review_if_due();
    }
    return std::nullopt;
}

// Where several cost no more time than one, they cut the stretch evenly, and the next splits are among them.
bool Narrowing::build_several(Stretch stretch, Point wanted) {
    Lab& lab = survey_->lab();
    if (lab.builds_at_once() < 2 || lab.standing(wanted) != Standing::unbuilt) return false;
    const std::vector<Point> points =
        even_splits(stretch, [&](Point point) { return lab.standing(point); }, lab.builds_at_once());
    lab.build_ahead(points);
    for (const Point point : points) lab.build(point);
    return true;
}

void Narrowing::split(std::size_t cell, std::size_t at) {
    const Stretch whole = cells_[cell].stretch;
    cells_[cell] = {whole.subspan(at)};
    cells_.insert(cells_.begin() + static_cast<std::ptrdiff_t>(cell), {whole.first(at + 1)});
    ++splits_;
    believe_anew();
    review();
}

bool Narrowing::twins_disagree() {
    Contrast twins;
    for (const Cell& cell : cells_) {
        if (cell.state != State::explained && survey_->twins(ends_of(cell.stretch)))
            twins.push_back(ends_of(cell.stretch));
    }
    if (twins.empty()) return false;
    const Estimate change = survey_->estimate(twins);
    const bool seem_to = change.value - 3 * change.error > std::max(survey_->least_size() / 2, aim_ / 4);
    return (seem_to || !belief_) && survey_->weigh(twins);
}

// The belief only compares the stretches. This asks whether any of them holds what it is looking for.
void Narrowing::review() {
    if (twins_disagree()) {
        survey_->distrust_twins();
        aim_at(rest_);
        return;
    }
    Cell* steepest = nullptr;
    double largest = 0;
    for (Cell& cell : cells_) {
        if (!cell.open) continue;
        const Estimate change = survey_->estimate({ends_of(cell.stretch)});
        if (change.value + 3 * change.error > 0.75 * aim_) return;
        if (change.value + change.error > largest) steepest = &cell;
        largest = std::max(largest, change.value + change.error);
    }
    aim_ = largest;
    // So thin a spread may be a creep. One stretch shows that as well as all of them, in far fewer builds.
    if (steepest != nullptr && aim_ < rest_ / 3) {
        turn(State::suspected, State::shelved);
        steepest->state = State::suspected;
    }
    if (!is_spent()) believe_anew();
}

// A review takes time in proportion to the pairs so far.
void Narrowing::review_if_due() {
    if (observed_ < reviewed_ + 4 + reviewed_ / 32) return;
    reviewed_ = observed_;
    review();
}

bool Narrowing::is_spent() const {
    constexpr double most_pairs_for_a_small_part = 100;
    const bool too_faint = aim_ < rest_ / 3 && survey_->pairs_to_tell(aim_) > most_pairs_for_a_small_part;
    return aim_ < 0.75 * survey_->least_size() || too_faint || suspects_ >= most_suspects ||
           splits_ >= most_splits_for_each_halving * (std::bit_width(line_.size()) + 1);
}

std::size_t Narrowing::index_of(Stretch stretch) const {
    return std::ranges::find(cells_, stretch.data(), [](const Cell& cell) { return cell.stretch.data(); }) -
           cells_.begin();
}

double Narrowing::probability_of(Stretch stretch) {
    catch_up();
    return belief_ ? belief_->probabilities().at(index_of(stretch)) : 0;
}

Suspicion Narrowing::likeliest() const {
    if (!belief_) return {};
    const std::vector<double> chances = belief_->probabilities();
    const std::size_t index = place_of_largest(chances);
    return {ends_of(cells_[index].stretch.subspan(1)), cells_[index].suspects, chances[index]};
}

void Narrowing::mark_explained(Stretch suspect) {
    cells_.at(index_of(suspect)).state = State::explained;
    splits_ = suspects_ = 0;
    tried_again_ = false;
}

void Narrowing::acquit(Stretch suspect) {
    cells_.at(index_of(suspect)).state = State::acquitted;
    believe_anew();
}

void Narrowing::turn(State from, State to) {
    for (Cell& cell : cells_) {
        if (cell.state == from) cell.state = to;
    }
}

void Narrowing::aim_at(double size) {
    aim_ = rest_ = size;
    turn(State::shelved, State::suspected);
    believe_anew();
    if (std::ranges::none_of(cells_, &Cell::known_leap)) return;
    // What was inferred across the leap is too rough for a smaller change.
    for (const Cell& cell : cells_) {
        if (cell.open && survey_->values(ends_of(cell.stretch)).empty())
            survey_->measure(ends_of(cell.stretch));
    }
}

bool Narrowing::is_spread(double rest) const {
    return std::ranges::none_of(cells_, [&](const Cell& cell) {
        return cell.state != State::explained &&
               survey_->estimate({ends_of(cell.stretch)}).value > 0.7 * rest;
    });
}

bool Narrowing::try_again(double rest) {
    if (tried_again_ || is_spread(rest)) return false;
    tried_again_ = true;
    suspects_ = 0;
    turn(State::acquitted, State::suspected);
    aim_at(rest);
    return true;
}

Contrast Narrowing::rest() const {
    Contrast explained;
    for (const Cell& cell : cells_) {
        if (cell.state == State::explained) explained.push_back(ends_of(cell.stretch));
    }
    return apart_from(ends_of(line_), explained);
}

bool Narrowing::forget(Point point) {
    const auto before =
        std::ranges::find(cells_, point, [](const Cell& cell) { return cell.stretch.back().point; });
    if (cells_.end() - before < 2 || before->state == State::explained ||
        (before + 1)->state == State::explained)
        return false;
    *before = {{before->stretch.begin(), (before + 1)->stretch.end()}};
    cells_.erase(before + 1);
    splits_ -= std::min<std::size_t>(splits_, 1);
    believe_anew();
    return true;
}

void Narrowing::show(std::vector<double> chances) const {
    constexpr double halvings_worth_of_confirmation = 6;
    Outlook outlook{.likeliest = cells_[place_of_largest(chances)].heaviest};
    for (double covered = 0; covered < sure_enough_to_try;) {
        const std::size_t next = place_of_largest(chances);
        covered += std::exchange(chances[next], 0);
        outlook.suspects += cells_[next].suspects;
    }
    const double halvings = std::log2(std::max<double>(1, static_cast<double>(outlook.suspects)));
    outlook.builds_left =
        std::ceil(halvings / std::log2(static_cast<double>(survey_->lab().builds_at_once() + 1)));
    outlook.pairs_left =
        (std::ceil(halvings) + halvings_worth_of_confirmation) * survey_->pairs_to_tell(aim_);
    survey_->lab().show(outlook);
}

}  // namespace regress
