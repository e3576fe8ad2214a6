#include "search/single_run_search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::search {
namespace {

// Beyond these, pairs do as well.
constexpr double least_plain_step = 0.075;
constexpr double least_bits_a_run = 0.45;
constexpr std::size_t most_runs_a_halving = 10;

// The median difference between runs of the two points that lay close together.
std::optional<double> difference_of_neighbours(const RunLog& log, PointPair points, std::size_t first = 0) {
    constexpr std::size_t nearby = 3;
    const std::vector<Reading>& all = log.all();
    std::vector<double> differences;
    for (std::size_t later = first; later < all.size(); ++later) {
        for (std::size_t earlier = std::max(first, later - std::min(later, nearby)); earlier < later;
             ++earlier) {
            const PointPair these{all[earlier].point, all[later].point};
            if (these == points) differences.push_back(all[later].log - all[earlier].log);
            if (these == points.reversed()) differences.push_back(all[earlier].log - all[later].log);
        }
    }
    return differences.empty() ? std::nullopt : std::optional(stats::median(differences));
}

// The branch between the two points of the step that brought it in. The first and the last step of the
// result stand for a cause that lies outside the branch.
Path padded(const Path& branch, PointPair around) {
    const double weight = weight_of(branch);
    Path path{{around.a, 0, 0}};
    if (branch.front().point != around.a) path.push_back({branch.front().point, 0, weight / 100});
    path.insert(path.end(), branch.begin() + 1, branch.end());
    if (branch.back().point != around.b) path.push_back({around.b, 1, weight / 20});
    return path;
}

}  // namespace

SingleRunSearch::SingleRunSearch(Oracle& oracle, const Setup& setup)
    : setup_(setup), log_(oracle, setup.worse) {}

void SingleRunSearch::warm_ends_up() {
    try {
        log_.run(setup_.ends.a);
        log_.run(setup_.ends.b);
    } catch (const Unreadable&) {
        is_readable_ = false;
    }
}

// What takes many pairs to show is not plain.
bool SingleRunSearch::may_look(std::size_t pairs) const {
    constexpr std::size_t most_pairs = 16;
    return pairs > 0 && pairs <= most_pairs && is_readable_ && !has_searched_;
}

std::optional<Change> SingleRunSearch::plain_change(std::span<const stats::Pair> pairs, double threshold) {
    if (!may_look(pairs.size())) return std::nullopt;
    threshold_ = threshold;
    try {
        for (; pairs_seen_ < pairs.size(); ++pairs_seen_) log_.add(setup_.ends, pairs[pairs_seen_]);
    } catch (const Unreadable&) {
        is_readable_ = false;
    }
    if (!is_readable_) return std::nullopt;
    step_ = stats::median(
        transformed(pairs, [&](const stats::Pair& pair) { return log_.sign() * std::log(pair.b / pair.a); }));
    if (std::abs(step_) < std::max(2 * std::log1p(threshold_), least_plain_step)) return std::nullopt;
    // A small step must show whichever end ran first.
    constexpr double beyond_order = 0.2;
    for (const stats::Order other : {stats::Order::a_first, stats::Order::b_first}) {
        const auto shows_it = [&](const stats::Pair& pair) {
            return pair.order != other &&
                   log_.sign() * std::log(pair.b / pair.a) * std::copysign(1, step_) > least_plain_step;
        };
        if (std::abs(step_) < beyond_order && std::ranges::none_of(pairs, shows_it)) return std::nullopt;
    }
    // Values that repeat may be those of a coarse clock, whose tick looks like a small step.
    constexpr std::size_t pairs_to_trust_ties = 5;
    const bool has_ties = std::ranges::count(log_.all(), pairs.back().a, &Reading::value) > 1 &&
                          std::ranges::count(log_.all(), pairs.back().b, &Reading::value) > 1;
    if (log_.is_too_coarse_for(step_) ||
        (has_ties && std::abs(step_) < 0.15 && pairs.size() < pairs_to_trust_ties))
        return std::nullopt;
    SingleRunBisection look({{setup_.ends.a, 0, 0}, {setup_.ends.b}}, {}, step_, log_);
    const StepPosterior& posterior = look.posterior();
    step_of_ends_ = step_ = posterior.step();
    // A wrong look wastes a build or two.
    const Costs costs = log_.oracle().costs();
    const double doubt = std::clamp(costs.pair / std::max(costs.build, 1e-9), 0.002, 0.02);
    const bool is_plain =
        posterior.chance_of_step(0.5) > 1 - doubt && posterior.information_of_a_split() > least_bits_a_run;
    return is_plain ? std::optional(direction()) : std::nullopt;
}

void SingleRunSearch::search(const Path& path, SubPaths& sub_paths, stats::Alpha& alpha) {
    has_searched_ = true;
    most_runs_ = log_.all().size() + most_runs_a_halving * (std::bit_width(suspects_in(path)) + 5);
    levels_ = {{path}};
    try {
        if (!find_cause(path, {}, sub_paths, alpha) || !cause_) return;
        const PointPair points = cause_->points;
        log_.oracle().announce(points);
        if (setup_.effort == Effort::thorough) return;
        rest_ = check_rest({setup_.ends, points, step_, step_of_ends_, std::log1p(threshold_), fine_unit(),
                            first_of_confirmation_, setup_.seed},
                           log_);
        is_complete_ = (rest_.is_minor || (setup_.effort == Effort::first && rest_.adds_to_the_step)) &&
                       !may_be_undone(points, sub_paths);
    } catch (const Unreadable&) {
        return;
    } catch (const Unusable& unusable) {
        if (unusable.point == setup_.ends.a || unusable.point == setup_.ends.b) throw;
    }
}

// The search may be cut short at any time, and must then say where it stood.
std::optional<Segment> SingleRunSearch::next_suspect(SingleRunBisection& bisection, double sure) {
    const auto note_progress = [&] {
        likeliest_ = bisection.likeliest();
        sides_ = bisection.sides_around(bisection.likeliest_segment());
    };
    try {
        const std::optional<Segment> suspect = bisection.next_suspect(sure, most_runs_);
        note_progress();
        return suspect;
    } catch (...) {
        note_progress();
        throw;
    }
}

bool SingleRunSearch::find_cause(const Path& path, const Sides& known, SubPaths& sub_paths,
                                 stats::Alpha& alpha) {
    constexpr int most_candidates = 3;
    constexpr double sure_enough_to_try = 0.9;
    constexpr double sure_enough_to_enter = 0.98;
    const auto is_own = [&](Point point) { return contains(levels_.back().path, point, &PathStep::point); };
    SingleRunBisection bisection(path, known, step_, log_);
    for (int candidates = 0; candidates < most_candidates;) {
        const std::optional<Segment> suspect = next_suspect(bisection, sure_enough_to_try);
        if (!suspect) return false;
        const PointPair points = ends_of(*suspect);
        const bool is_outside = !is_own(points.a) || !is_own(points.b);
        const std::vector<Path> branches =
            is_outside ? std::vector<Path>() : sub_paths.inside(*suspect, log_.oracle());
        const bool leaves_path = is_outside || !branches.empty();
        if (leaves_path && bisection.probability_of(*suspect) < sure_enough_to_enter) {
            if (!next_suspect(bisection, sure_enough_to_enter)) return false;
            continue;
        }
        levels_.back().suspect = points;
        if (leaves_path) return enter(branches, points, bisection.sides_around(*suspect), sub_paths, alpha);
        if (log_.oracle().are_identical(points)) return false;
        ++candidates;
        if (confirm(*suspect, bisection, alpha.take_next().spend())) return true;
    }
    return false;
}

// A merge that is itself to blame needs its branch's change subtracted, which takes pairs.
bool SingleRunSearch::enter(const std::vector<Path>& branches, PointPair around, const Sides& known,
                            SubPaths& sub_paths, stats::Alpha& alpha) {
    const std::size_t depth = levels_.size();
    for (const Path& branch : branches) {
        levels_.push_back({branch});
        if (find_cause(padded(branch, around), known, sub_paths, alpha)) return true;
        levels_.resize(depth);
    }
    return false;
}

double SingleRunSearch::fine_unit() const {
    return std::clamp(std::abs(step_) / 20, 0.002, 0.012);
}

Heights SingleRunSearch::heights_of(const Sides& sides) const {
    Heights heights;
    for (const auto& [point, is_after] : sides) heights[point] = is_after ? step_ : 0;
    return heights;
}

bool SingleRunSearch::confirm(Segment suspect, SingleRunBisection& bisection, double alpha) {
    constexpr double too_doubtful_to_go_on = 0.05;
    constexpr std::size_t most_runs = 80;
    const PointPair points = ends_of(suspect);
    const Sides sides = bisection.sides_around(suspect);
    step_ = bisection.posterior().step();
    OffsetPosterior::Setup model{.heights = heights_of(sides), .unit = fine_unit()};
    for (const auto& [point, is_after] : sides) {
        if (is_after) model.free.insert(point);
    }
    OffsetPosterior size = OffsetPosterior::centred(log_, model);
    stats::CoinTest test(direction(), threshold_ * margin_of_threshold, alpha);
    Confirmation cause{points, {}, TestResult()};
    first_of_confirmation_ = log_.all().size();
    for (; !test.has_confirmed(); size.catch_up()) {
        if (test.runs() == most_runs || log_.is_too_coarse_for(step_) ||
            bisection.probability_of(suspect) < too_doubtful_to_go_on ||
            bisection.posterior().chance_of_step(0.3) < too_doubtful_to_go_on)
            return false;
        log_.oracle().show({SearchProgress::Phase::confirming, 1, points.b, 0, test.runs_to_go() / 2});
        const stats::Forecast of_a = size.forecast(points.a);
        const stats::Forecast of_b = size.forecast(points.b);
        const Reading& run = log_.run_either(points);
        test.add({run.value, run.point == points.b}, of_a, of_b);
        (run.point == points.b ? cause.b : cause.a).push_back(run.value);
    }
    step_ = difference_of_neighbours(log_, points, first_of_confirmation_).value_or(step_);
    cause.test = test.result(log_.sign() * step_);
    cause_ = std::move(cause);
    likeliest_.reset();
    return true;
}

bool SingleRunSearch::stays_after_the_step(Point point, Point culprit) {
    constexpr std::size_t most_runs = 8;
    if (log_.oracle().status(point) != BuildStatus::built) log_.pause();
    if (!log_.oracle().build(point)) return false;
    sides_[point] = true;
    OffsetPosterior offset(log_, {heights_of(sides_), {point}, std::abs(step_) / 30, 0.3});
    for (std::size_t runs = 0; offset.odds_beyond(std::abs(step_) / 2) > 0.05; ++runs) {
        if (runs == most_runs) return false;
        log_.run(runs % 2 == 0 ? point : culprit);
        offset.catch_up();
    }
    return true;
}

bool SingleRunSearch::may_be_undone(PointPair cause, SubPaths& sub_paths) {
    for (const auto& [path, suspect] : levels_) {
        const Segment later(std::ranges::find(path, suspect.value_or(cause).b, &PathStep::point), path.end());
        if (later.size() < 2) continue;
        for (const PointPair hint : sub_paths.may_undo(cause, later)) {
            for (const Point point : {hint.a, hint.b}) {
                if (point != cause.b && point != setup_.ends.b && !stays_after_the_step(point, cause.b))
                    return true;
            }
        }
    }
    return false;
}

double SingleRunSearch::ratio_of_ends() const {
    if (log_.are_values_exact())
        return log_.values_of(setup_.ends.b).front() / log_.values_of(setup_.ends.a).front();
    return std::exp(log_.sign() * (rest_.is_minor ? step_ + rest_.size : step_of_ends_));
}

std::optional<Interval> SingleRunSearch::interval_of_ends() const {
    const double ratio = ratio_of_ends();
    if (log_.are_values_exact()) return Interval{ratio, ratio};
    const std::optional<Interval> own = cause_ && is_complete_ ? cause_->result().interval : std::nullopt;
    if (!own) return std::nullopt;
    const double own_ratio = std::exp(log_.sign() * step_);
    return Interval{ratio * std::exp(-std::hypot(std::log(own_ratio / own->low), rest_.error)),
                    ratio * std::exp(std::hypot(std::log(own->high / own_ratio), rest_.error))};
}

// Each point is placed against all the others, as they lie on their sides of the step.
ChartMark SingleRunSearch::mark_of(Point point, std::size_t depth) const {
    if (point == setup_.ends.a) return {point, depth, 0, 0};
    if (log_.are_values_exact()) {
        const auto log_of = [&](Point each) {
            return std::log(std::ranges::find(log_.all(), each, &Reading::point)->value);
        };
        return {point, depth, log_of(point) - log_of(setup_.ends.a), 0};
    }
    if (cause_ && is_complete_ && !rest_.is_minor && point != setup_.ends.b) {
        const double parent =
            difference_of_neighbours(log_, {setup_.ends.a, cause_->points.a}, first_of_confirmation_)
                .value_or(0);
        return {point, depth, log_.sign() * (parent + (point == cause_->points.b ? step_ : 0))};
    }
    const OffsetPosterior offset =
        OffsetPosterior::centred(log_, {heights_of(sides_), {point}, fine_unit(), 0.2});
    const double height = point == setup_.ends.b ? log_.sign() * std::log(ratio_of_ends())
                                                 : offset.heights().at(point) + offset.quantile(0.5);
    ChartMark mark{point, depth, log_.sign() * height};
    if (log_.values_of(point).size() > 1) mark.error = (offset.quantile(0.975) - offset.quantile(0.025)) / 4;
    return mark;
}

SearchResult SingleRunSearch::outcome() const {
    SearchResult outcome{.residual = is_complete_ && rest_.is_minor ? Residual::none : Residual::open,
                         .overlooked = is_complete_ && rest_.is_minor ? rest_.overlooked : 0,
                         .likeliest = likeliest_,
                         .are_values_exact = log_.are_values_exact()};
    if (cause_) outcome.causes = {*cause_};
    // With a rest, nothing says on which side of it the other points lie.
    const bool has_rest = is_complete_ && !rest_.is_minor;
    const auto is_placed = [&](Point point) {
        if (has_rest && cause_)
            return contains(std::array{setup_.ends.a, cause_->points.a, cause_->points.b, setup_.ends.b},
                            point);
        return sides_.contains(point) && log_.has_run(point);
    };
    auto place = outcome.marks.end();
    for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
        std::vector<ChartMark> own;
        for (const PathStep& step : levels_[depth].path) {
            if (is_placed(step.point) && !contains(outcome.marks, step.point, &ChartMark::point))
                own.push_back(mark_of(step.point, depth));
        }
        outcome.marks.insert(place, own.begin(), own.end());
        // Before the first point from the suspect on that has a mark.
        const Path& path = levels_[depth].path;
        const Segment later(
            std::ranges::find(path, levels_[depth].suspect.value_or(PointPair()).b, &PathStep::point),
            path.end());
        place = std::ranges::find_first_of(outcome.marks, later, {}, &ChartMark::point, &PathStep::point);
    }
    return outcome;
}

}  // namespace regress::search
