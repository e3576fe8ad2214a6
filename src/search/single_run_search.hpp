// The search for a plain change, with about as many runs as bisecting by hand takes. A model picks the
// candidate, and a stats::CoinTest confirms it, whose error rate holds however wrong that model is. Whatever
// is not one plain step is left to a CulpritSearch.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "search/offset_posterior.hpp"
#include "search/rest_check.hpp"
#include "search/search_result.hpp"
#include "search/single_run_bisection.hpp"
#include "stats/alpha.hpp"

namespace regress::search {

class SingleRunSearch {
public:
    struct Setup {
        PointPair ends;
        Change worse = Change::up;
        Effort effort = Effort::bounded;
        std::uint64_t seed = 0;
    };

    // Both ends are built.
    SingleRunSearch(Oracle& oracle, const Setup& setup);

    // Makes the ends' warm-ups itself, since they tell something too.
    void warm_ends_up();

    // Which way the ends differ, if so plainly that single runs will do. `pairs` are all of theirs so far.
    std::optional<Change> plain_change(std::span<const stats::Pair> pairs, double threshold);

    // Whether that can still give a change, with this many pairs.
    [[nodiscard]] bool may_look(std::size_t pairs) const;

    // For a plain change, once. Each candidate takes its part of `alpha`. Whatever the oracle throws passes
    // through, but Unusable only for an end. What was found until then can still be read.
    void search(const Path& path, SubPaths& sub_paths, stats::Alpha& alpha);

    [[nodiscard]] const std::optional<Confirmation>& cause() const { return cause_; }

    // The same, unless the ends have turned out to differ the other way.
    [[nodiscard]] std::optional<Confirmation> cause_towards(Change change) const {
        return change == direction() ? cause_ : std::nullopt;
    }

    // Whether no pairs need follow: that cause accounts for the ends, or is all that was asked for.
    [[nodiscard]] bool is_complete() const { return is_complete_; }

    [[nodiscard]] SearchResult outcome() const;

    // The ratio of the bad end to the good one, once they have looked plain.
    [[nodiscard]] double ratio_of_ends() const;

    // The cause's interval, widened by what the rest may be. It has no error rate of its own.
    [[nodiscard]] std::optional<Interval> interval_of_ends() const;

    [[nodiscard]] const RunLog& log() const { return log_; }

    // For CulpritSearch::take_over. Runs that no coin chose may be in step with a machine that alternates.
    [[nodiscard]] std::vector<std::pair<PointPair, stats::Pair>> as_pairs() const {
        return log_.neighbours(first_of_confirmation_ > 0 ? first_of_confirmation_ : log_.all().size());
    }

private:
    // A path that is searched, and the step of it that seems to hold the cause.
    struct Level {
        Path path;
        std::optional<PointPair> suspect;
    };

    bool find_cause(const Path& path, const Sides& known, SubPaths& sub_paths, stats::Alpha& alpha);
    std::optional<Segment> next_suspect(SingleRunBisection& bisection, double sure);
    bool enter(const std::vector<Path>& branches, PointPair around, const Sides& known, SubPaths& sub_paths,
               stats::Alpha& alpha);
    bool confirm(Segment suspect, SingleRunBisection& bisection, double alpha);
    [[nodiscard]] bool may_be_undone(PointPair cause, SubPaths& sub_paths);
    [[nodiscard]] bool stays_after_the_step(Point point, Point culprit);

    [[nodiscard]] Heights heights_of(const Sides& sides) const;
    [[nodiscard]] Change direction() const { return log_.sign() * step_ > 0 ? Change::up : Change::down; }
    [[nodiscard]] double fine_unit() const;
    [[nodiscard]] ChartMark mark_of(Point point, std::size_t depth) const;

    Setup setup_;
    RunLog log_;
    double threshold_ = 0;
    std::size_t pairs_seen_ = 0;
    bool is_readable_ = true;
    double step_ = 0;          // as the log signs it
    double step_of_ends_ = 0;  // at the first look
    Rest rest_;
    bool has_searched_ = false;
    std::size_t first_of_confirmation_ = 0;  // among the log's readings
    std::size_t most_runs_ = 0;
    std::vector<Level> levels_;
    Sides sides_;
    std::optional<LikeliestSegment> likeliest_;
    std::optional<Confirmation> cause_;
    bool is_complete_ = false;
};

}  // namespace regress::search
