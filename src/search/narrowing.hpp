#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "search/belief.hpp"
#include "search/lab.hpp"
#include "search/survey.hpp"

namespace regress {

// Stops from one built point to the next, both included.
using Stretch = std::span<const Stop>;

inline Probe ends_of(Stretch stretch) {
    return {stretch.front().point, stretch.back().point};
}

struct Suspicion {
    Probe stops;  // the first and the last suspect
    std::size_t suspects = 0;
    double probability = 0;
};

// Closes in on one step of a line after another. The built points cut the line into stretches. Only one
// stretch is measured at a time, so that a second culprit elsewhere cannot mislead.
class Narrowing {
public:
    // The line's ends are built, and differ by about `size`. Line and survey outlive the object.
    Narrowing(Stretch line, double size, Survey& survey);

    // Builds and measures until a stretch that cannot be split is likely enough.
    // Absent if no step that matters is to be found.
    std::optional<Stretch> next_suspect();

    // The size of step that is being looked for.
    [[nodiscard]] double aim() const { return aim_; }

    // With the pairs that the survey has gained meanwhile.
    double probability_of(Stretch stretch);
    [[nodiscard]] Suspicion likeliest() const;

    // What came of examining a suspect.
    void mark_explained(Stretch suspect);
    void acquit(Stretch suspect);

    void aim_at(double size);

    // After giving up: whether no one stretch seems to hold most of the rest.
    [[nodiscard]] bool is_spread(double rest) const;

    // After giving up: starts once more if the rest is not spread. False if there is no point in that.
    bool try_again(double rest);

    // The line's change, less that of the explained stretches.
    [[nodiscard]] Contrast rest() const;

    // Does without a point that turned out not to run. False if it cannot be done without.
    bool forget(Point point);

private:
    // A cell is shelved while a steeper one is followed down.
    enum class State : std::uint8_t { suspected, shelved, acquitted, explained };

    struct Cell {
        Stretch stretch;
        State state = State::suspected;
        bool open = false;  // suspected, and not between twins
        double known = 0;   // its change, once explained
        bool known_leap = false;
        std::size_t suspects = 0;
        Point heaviest = 0;
    };

    void believe_anew();
    void turn(State from, State to);
    void catch_up();
    bool build_several(Stretch stretch, Point wanted);
    void split(std::size_t cell, std::size_t at);
    [[nodiscard]] std::size_t index_of(Stretch stretch) const;
    [[nodiscard]] double sure_enough_to_build() const;
    bool twins_disagree();
    void review();
    void review_if_due();
    [[nodiscard]] bool is_spent() const;
    void show(std::vector<double> chances) const;

    Stretch line_;
    Survey* survey_;
    double aim_;
    double rest_;  // the aim that this round began with
    std::vector<Cell> cells_;
    std::optional<Belief> belief_;  // absent while no cell is open
    std::size_t observed_ = 0;
    std::size_t reviewed_ = 0;
    std::size_t splits_ = 0;  // this and the next two count since the last culprit
    std::size_t suspects_ = 0;
    bool tried_again_ = false;
};

}  // namespace regress
