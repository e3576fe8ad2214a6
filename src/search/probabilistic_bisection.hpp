#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "search/observations.hpp"
#include "search/oracle.hpp"
#include "search/posterior.hpp"

namespace regress::search {

// Picks candidates on a path, one after another. The built points cut the path into segments, and the
// likeliest segment is measured and split. Each pair spans one segment only, so that a second culprit
// elsewhere cannot mislead.
class ProbabilisticBisection {
public:
    // The path's ends are built, and differ by about `size`. The path and the observations outlive this
    // object.
    ProbabilisticBisection(Segment path, double size, Observations& observations);

    // Builds and measures until a segment that cannot be split is likely enough. Absent if no change that
    // matters is left to find.
    std::optional<Segment> next_suspect();

    // The size of step that is being looked for.
    [[nodiscard]] double expected_effect() const { return expected_effect_; }

    // Takes the pairs into account that were run meanwhile.
    double probability_of(Segment segment);
    [[nodiscard]] LikeliestSegment likeliest() const;

    // The rest of the path, from the last point of this segment on.
    [[nodiscard]] Segment after(Segment segment) const { return {&segment.back(), &path_.back() + 1}; }

    // What came of examining a suspect.
    void mark_explained(Segment suspect);
    // The same for a step whose ends are built, which may lie anywhere within a segment.
    void set_apart(Segment step);
    void reject(Segment suspect);

    void expect_effect(double size);

    // After giving up: whether no single segment seems to hold most of the residual.
    [[nodiscard]] bool is_spread(double residual) const;

    // After giving up: starts once more, unless the residual is spread out. False if there is no point in
    // that.
    bool try_again(double residual);

    // The path's change, less that of the explained segments.
    [[nodiscard]] Contrast residual() const;

    // The longest stretches that hold no explained segment.
    [[nodiscard]] std::vector<PointPair> unexplained_stretches() const;

    // Does without a point that turned out not to run. False if it cannot be done without.
    bool forget(Point point);

private:
    // A cell is deferred while a steeper one is bisected.
    enum class State : std::uint8_t { suspected, deferred, rejected, explained };

    struct Cell {
        Segment segment;
        State state = State::suspected;
        bool open = false;  // suspected, and not between identical builds
        double known = 0;   // its change, once explained
        bool is_large_step = false;
    };

    void rebuild_posterior();
    void change_state(State from, State to);
    void catch_up();

    void split(std::size_t cell, std::size_t at);
    [[nodiscard]] std::size_t index_of(Segment segment) const;
    [[nodiscard]] double sure_enough_to_build() const;
    [[nodiscard]] PointPair worth_measuring(Segment likeliest) const;
    bool identical_builds_disagree();
    void review();
    void review_if_due();
    [[nodiscard]] bool is_spent() const;
    void show(const std::vector<double>& chances) const;

    Segment path_;
    Observations* observations_;
    double expected_effect_;
    double residual_;  // the effect that was expected when this round began
    std::vector<Cell> cells_;
    std::optional<Posterior> posterior_;  // absent while no cell is open
    std::size_t observed_ = 0;
    std::size_t reviewed_ = 0;
    std::size_t splits_ = 0;  // this and the next two count since the last culprit
    std::size_t suspects_ = 0;
    bool tried_again_ = false;
};

}  // namespace regress::search
