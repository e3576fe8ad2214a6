#include "search/culprit_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <optional>
#include <set>
#include <vector>

#include "search/observations.hpp"
#include "search/split.hpp"
#include "util/ranges.hpp"

namespace regress::search {
namespace {

// A confirmed change accounts for the bad end only if no later step took it back. Such a step is a drop.

struct Drop {
    Segment step;
    bool was_foreseen = false;  // by a hint
};

std::size_t place_on(Segment path, Point point) {
    return std::ranges::find(path, point, &PathStep::point) - path.begin();
}

// The hinted steps, with their neighbours where they do not build.
std::optional<Segment> built_around(PointPair hint, Segment path, Oracle& oracle) {
    constexpr std::size_t most_broken = 8;
    std::size_t first = place_on(path, hint.a);
    std::size_t last = place_on(path, hint.b);
    if (first >= last || last >= path.size()) return std::nullopt;
    for (std::size_t tries = 0; tries < most_broken; ++tries) {
        if (!oracle.build(path[first].point)) {
            first -= first > 0 ? 1 : 0;
        } else if (!oracle.build(path[last].point)) {
            last += last + 1 < path.size() ? 1 : 0;
        } else {
            return path.subspan(first, last - first + 1);
        }
    }
    return std::nullopt;
}

// Bisects a segment whose last point is faster than its first, by about `size`.
std::optional<Segment> narrow_drop(Segment segment, double size, Observations& observations) {
    Oracle& oracle = observations.oracle();
    while (const auto at = choose_split(segment, oracle, observations.pairs_to_tell(size))) {
        const Point middle = segment[*at].point;
        try {
            if (!oracle.build(middle)) continue;
            segment = observations.exceeds({middle, segment.front().point}, size / 2) ? segment.first(*at + 1)
                                                                                      : segment.subspan(*at);
        } catch (const Unusable& unusable) {
            if (unusable.point != middle) throw;
        }
    }
    return observations.exceeds(ends_of(segment).reversed(), size / 2) ? std::optional(segment)
                                                                       : std::nullopt;
}

std::optional<Segment> drop_within(Segment segment, double least, Observations& observations) {
    const PointPair backwards = ends_of(segment).reversed();
    try {
        if (!observations.exceeds(backwards, least)) return std::nullopt;
        return narrow_drop(segment, observations.estimate({backwards}).value, observations);
    } catch (const Unusable&) {
        return std::nullopt;
    }
}

// `later` leads from just after a change of `size` to the end of its path. A drop is looked for where a hint
// says, and where the points that have been measured show one. Otherwise this costs nothing.
std::optional<Drop> find_drop(Segment later, double size, const std::vector<PointPair>& hints,
                              Observations& observations) {
    for (const PointPair hint : hints) {
        const std::optional<Segment> segment = built_around(hint, later, observations.oracle());
        if (const auto step = segment ? drop_within(*segment, size / 2, observations) : std::nullopt)
            return Drop{*step, segment->size() == step->size()};
    }
    // A later slowdown may hide most of the drop.
    const double least = observations.least_size();
    const std::set<Point> measured = observations.measured_points();
    for (std::size_t last = 1; last < later.size(); ++last) {
        if (!measured.contains(later[last].point)) continue;
        const Estimate fall = observations.estimate({{later[last].point, later.front().point}});
        if (fall.value - 3 * fall.error < std::max(least, size / 20)) continue;
        if (const auto step = drop_within(later.first(last + 1), fall.value / 2, observations))
            return Drop{*step};
        break;
    }
    return std::nullopt;
}

constexpr double too_doubtful_to_go_on = 0.1;

// The longest part of a branch whose two ends build, or else one step. A long broken end is skipped in
// growing strides.
Segment usable_part(Segment branch, Oracle& oracle) {
    const auto trim = [&](auto end, auto without) {
        constexpr std::size_t single_steps = 4;
        for (std::size_t tries = 0; branch.size() > 1 && !oracle.build(end().point); ++tries) {
            const std::size_t stride = std::size_t{1} << (tries - std::min(tries, single_steps));
            branch = without(std::min(stride, branch.size() - 1));
        }
    };
    trim([&] { return branch.back(); },
         [&](std::size_t count) { return branch.first(branch.size() - count); });
    trim([&] { return branch.front(); }, [&](std::size_t count) { return branch.subspan(count); });
    return branch;
}

}  // namespace

CulpritSearch::CulpritSearch(Oracle& oracle, const EndsComparison& ends, double threshold, stats::Alpha alpha,
                             std::uint64_t seed, Effort effort)
    : observations_(oracle, ends, threshold, seed),
      confirmer_(observations_, threshold, std::move(alpha), stats::Random(~seed).next()),
      effort_(effort) {}

void CulpritSearch::take_over(const std::vector<std::pair<PointPair, stats::Pair>>& pairs,
                              std::optional<Confirmation> cause) {
    for (const auto& [points, pair] : pairs) {
        if (observations_.oracle().status(points.a) == BuildStatus::built &&
            observations_.oracle().status(points.b) == BuildStatus::built)
            observations_.record(points, pair);
    }
    inherited_ = std::move(cause);
}

void CulpritSearch::search(const Path& path, SubPaths& sub_paths) {
    explain(path, observations_.size(), std::nullopt, sub_paths);
    has_ended_ = true;
    // A few pairs can feign a change the other way, so it must pass the test that one the same way would.
    const Contrast surplus = transformed(unexplained(Drops::undoing), &PointPair::reversed);
    const Estimate seen = observations_.estimate(surplus);
    if (!causes_.empty() && !is_beyond_limit(causes_.back().points) &&
        seen.value - 3 * seen.error > observations_.least_size())
        is_offset_ = observations_.measure_until_decided(surplus).has_value();
}

void CulpritSearch::explain(Segment path, double size, std::optional<PointPair> within, SubPaths& sub_paths) {
    searched_.push_back({{path.begin(), path.end()}, within});
    ProbabilisticBisection bisection(path, size, observations_);
    for (bool going = true; going;) {
        try {
            going = adopt_inherited(path, bisection, sub_paths) && examine_next(bisection, sub_paths);
        } catch (const Unusable& unusable) {
            const auto needs_it = [&](PointPair points) {
                return points.a == unusable.point || points.b == unusable.point;
            };
            if (std::ranges::any_of(unexplained(), needs_it) || !bisection.forget(unusable.point)) throw;
        } catch (...) {
            if (!likeliest_segment_) likeliest_segment_ = bisection.likeliest();
            throw;
        }
    }
}

// Counts the inherited cause as found, if it lies on this path. False if nothing is then left to look for.
bool CulpritSearch::adopt_inherited(Segment path, ProbabilisticBisection& bisection, SubPaths& sub_paths) {
    if (!inherited_) return true;
    const std::size_t first = place_on(path, inherited_->points.a);
    const std::size_t last = place_on(path, inherited_->points.b);
    if (first >= last || last >= path.size()) return true;
    const Segment step = path.subspan(first, last - first + 1);
    causes_.push_back(std::move(*inherited_));
    inherited_.reset();
    bisection.set_apart(step);
    // The single runs have left a doubt, and their few pairs must not dismiss it.
    constexpr int pairs_for_a_look = 3;
    for (const PointPair points : {ends_of(step),
                                   {observations_.ends().a, step.front().point},
                                   {step.back().point, observations_.ends().b}}) {
        for (int pair = 0; pair < pairs_for_a_look && points.a != points.b; ++pair)
            observations_.measure(points);
    }
    explained_ =
        !observations_.measure_residual(unexplained(), effort_ == Effort::first ? effort_ : Effort::thorough);
    look_for_drop(causes_.back(), bisection.after(step), bisection, sub_paths);
    return aim_at_the_rest(bisection);
}

// Beyond a time limit all changes look alike, and each look costs the whole limit.
bool CulpritSearch::is_beyond_limit(PointPair points) const {
    return observations_.oracle().timed_out(points) && observations_.oracle().timed_out(observations_.ends());
}

// After a finding. False if the path has nothing more to look for.
bool CulpritSearch::aim_at_the_rest(ProbabilisticBisection& bisection) {
    std::optional<double> size =
        explained_ ? std::nullopt : observations_.measure_until_decided(bisection.residual());
    const bool looks_on =
        effort_ != Effort::first && (causes_.empty() || !is_beyond_limit(causes_.back().points));
    // A step on one side of the cause may be hidden by one that goes the other way on the other side.
    for (const PointPair stretch : bisection.unexplained_stretches()) {
        const Estimate rise = observations_.estimate({stretch});
        if (!size && looks_on &&
            rise.value - 3 * rise.error > std::max(observations_.least_size(), observations_.size() / 10))
            size = observations_.measure_until_decided({stretch});
    }
    if (!size) return false;
    explained_ = false;
    bisection.expect_effect(*size);
    return true;
}

// Finds and examines one more candidate. False once the path has none left.
bool CulpritSearch::examine_next(ProbabilisticBisection& bisection, SubPaths& sub_paths) {
    const std::optional<Segment> suspect = bisection.next_suspect();
    if (!suspect) {
        // This takes fresh pairs, since the path's ends may have seemed to differ only by chance.
        const std::optional<double> residual = observations_.measure_until_decided(bisection.residual());
        if (residual && bisection.try_again(*residual)) return true;
        if (residual && bisection.is_spread(*residual)) {
            ++gradual_changes_;
        } else if (residual) {
            likeliest_segment_ = bisection.likeliest();
        }
        return false;
    }
    const std::size_t findings = causes_.size() + gradual_changes_;
    const std::size_t causes = causes_.size();
    examine(*suspect, bisection, sub_paths);
    for (std::size_t cause = causes; cause < causes_.size(); ++cause)
        look_for_drop(causes_[cause], bisection.after(*suspect), bisection, sub_paths);
    if (causes_.size() + gradual_changes_ == findings) {
        if (explained_) return false;
        // A candidate that was dropped only because its posterior fell may come up again.
        if (bisection.probability_of(*suspect) >= too_doubtful_to_go_on) bisection.reject(*suspect);
        return true;
    }
    bisection.mark_explained(*suspect);
    return aim_at_the_rest(bisection);
}

void CulpritSearch::examine(Segment suspect, ProbabilisticBisection& bisection, SubPaths& sub_paths) {
    const PointPair points = ends_of(suspect);
    const std::vector<Path> branches = sub_paths.inside(suspect, observations_.oracle());
    std::vector<PointPair> parts;
    std::optional<double> size;
    // If neither the branches nor the segment itself seem to hold the change, one of them was misjudged, so
    // they get a second look.
    const std::size_t paths = searched_.size();
    for (int look = 0; look < 2 && !size && searched_.size() == paths; ++look) {
        parts.clear();
        for (const Path& branch : branches) {
            if (const auto part = explore(branch, points, sub_paths)) parts.push_back(*part);
            if (explained_) return;
        }
        if (contains(parts, points)) return;  // the segment is nothing but that path
        size = parts.empty() ? bisection.expected_effect()
                             : observations_.measure_until_decided(apart_from(points, parts));
    }
    if (!size) return;

    auto confirmation = confirmer_.confirm(
        points, parts, *size, [&] { return bisection.probability_of(suspect) >= too_doubtful_to_go_on; });
    if (!confirmation) return;
    causes_.push_back(std::move(*confirmation));
    likeliest_segment_.reset();
    observations_.oracle().announce(points);
    explained_ = is_beyond_limit(points);
    if (!observations_.oracle().timed_out(points)) confirmer_.narrow(causes_.back());
    on_cause(causes_.back());
    explained_ = explained_ || !observations_.measure_residual(unexplained(), effort_);
}

// The drop then counts as explained, so that the search goes on for the slowdown that it was hiding.
void CulpritSearch::look_for_drop(Confirmation& cause, Segment later, ProbabilisticBisection& bisection,
                                  SubPaths& sub_paths) {
    if (cause.drop || later.size() < 2 || is_beyond_limit(cause.points)) return;
    const auto drop = find_drop(later, observations_.estimate(cause.contrast()).value,
                                sub_paths.may_undo(cause.points, later), observations_);
    if (!drop) return;
    const PointPair step = ends_of(drop->step);
    const bool is_known = contains(causes_, std::optional(step), &Confirmation::drop);
    cause.drop = step;
    Contrast net = cause.contrast();
    net.push_back(step);
    // A far larger speed-up is more likely to be another matter.
    const Contrast backwards = transformed(net, &PointPair::reversed);
    // Runs that time out give only bounds, which do not cancel. The points around them do.
    const bool is_bounded = observations_.oracle().timed_out(cause.points);
    cause.is_undone = is_bounded
                          ? !observations_.measure_until_decided({{cause.points.a, drop->step.back().point}})
                          : !observations_.measure_until_decided(net) &&
                                (drop->was_foreseen || !observations_.measure_until_decided(backwards));
    if (!is_known) bisection.set_apart(drop->step);
    // A cause that was undone is not the one that the user waits for.
    explained_ = !observations_.measure_residual(
        unexplained(), cause.is_undone ? std::max(effort_, Effort::bounded) : effort_);
}

// Searches a branch if it changed. Gives the part of it that could be judged.
std::optional<PointPair> CulpritSearch::explore(Segment branch, PointPair within, SubPaths& sub_paths) {
    for (;;) {
        branch = usable_part(branch, observations_.oracle());
        if (branch.size() < 2) return std::nullopt;
        const PointPair ends = ends_of(branch);
        try {
            if (const auto size = observations_.measure_until_decided({ends}))
                explain(branch, *size, within, sub_paths);
            return ends;
        } catch (const Unusable& unusable) {
            if (unusable.point != ends.a && unusable.point != ends.b) throw;
        }
    }
}

Contrast CulpritSearch::unexplained(Drops drops) const {
    Contrast explained;
    for (const Confirmation& cause : causes_) {
        append(explained, cause.contrast());
        if (cause.drop && (cause.is_undone || drops == Drops::all) && !contains(explained, *cause.drop))
            explained.push_back(*cause.drop);
    }
    return apart_from(observations_.ends(), explained);
}

std::vector<Confirmation> CulpritSearch::causes() const {
    std::vector<Confirmation> updated = causes_;
    for (Confirmation& cause : updated) confirmer_.update(cause);
    if (inherited_) updated.push_back(*inherited_);
    return updated;
}

double CulpritSearch::as_measured(double size) const {
    return observations_.direction() == Change::up ? size : -size;
}

Residual CulpritSearch::residual() const {
    if (gradual_changes_ > 0 && !explained_) return Residual::gradual;
    const auto [left, error] = observations_.reported(unexplained());
    const bool is_clear = error && left - 3 * *error > observations_.least_size();
    if (!has_ended_ || causes_.empty() || likeliest_segment_ || is_clear) return Residual::open;
    return is_offset_ ? Residual::offset : Residual::none;
}

SearchResult CulpritSearch::outcome() const {
    const double overlooked = observations_.overlooked();
    return {.causes = causes(),
            .residual = residual(),
            .overlooked = overlooked > observations_.least_size() ? overlooked : 0,
            .likeliest = likeliest_segment_,
            .marks = marks(),
            .are_values_exact = observations_.are_values_exact(),
            .trusts_identical_builds = observations_.trusts_identical_builds()};
}

std::vector<ChartMark> CulpritSearch::marks() const {
    const std::set<Point> measured = observations_.measured_points();
    std::vector<ChartMark> marks;
    for (const auto& [path, within] : searched_) {
        ChartMark origin{.error = 0};
        auto place = marks.end();
        if (within) {
            const auto before = std::ranges::find(marks, within->a, &ChartMark::point);
            place = std::ranges::find(marks, within->b, &ChartMark::point);
            if (before == marks.end() || place == marks.end()) continue;
            origin = {.depth = place->depth + 1, .log_ratio = before->log_ratio, .error = before->error};
        }
        const std::optional<Point> shared_end =
            within ? std::optional(within.value_or(PointPair()).b) : std::nullopt;
        std::vector<ChartMark> own;
        for (const PathStep& step : std::span(path).subspan(within ? 1 : 0)) {
            if (!measured.contains(step.point) || step.point == shared_end) continue;
            const auto [rise, error] = observations_.reported({{path.front().point, step.point}});
            own.push_back(
                {step.point, origin.depth, origin.log_ratio + as_measured(rise),
                 error && origin.error ? std::optional(std::hypot(*origin.error, *error)) : std::nullopt});
        }
        marks.insert(place, own.begin(), own.end());
    }
    return marks;
}

std::size_t CulpritSearch::runs_to_finish(std::size_t suspects, double alpha) {
    constexpr std::size_t pairs_for_each_halving = 6;
    return 2 * (2 * stats::PairedTest::pairs_to_settle(alpha) +
                pairs_for_each_halving * std::bit_width(suspects));
}

}  // namespace regress::search
