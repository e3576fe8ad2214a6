// The search for what made two ends differ: one culprit after another, until they explain the difference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "search/court.hpp"
#include "search/lab.hpp"
#include "search/narrowing.hpp"
#include "search/survey.hpp"

namespace regress {

// A measured point, for a chart.
struct Mark {
    Point point = 0;
    std::size_t depth = 0;  // 0 on the main line, 1 inside one of its stops, and so on
    double log_ratio = 0;   // to the good end
};

class Bisection {
public:
    // Both ends are built. A harmless suspect is blamed with chance at most `alpha`.
    Bisection(Lab& lab, const Ends& ends, double threshold, double alpha, std::uint64_t seed);
    Bisection(const Bisection&) = delete;
    Bisection& operator=(const Bisection&) = delete;
    ~Bisection() = default;

    // The line leads from one end to the other. Whatever the lab throws passes through, Unusable only if
    // the point cannot be done without. What was found until then can still be read.
    void search(const Line& line, Terrain& terrain);

    // In the order found. Each cause lies between its probe's points, outside its parts.
    [[nodiscard]] std::vector<Confirmation> causes() const;

    // A contrast's part of the change between the ends, on a log scale.
    [[nodiscard]] double share_of(const Contrast& contrast) const;

    // The ratio between the ends that the causes leave unexplained.
    [[nodiscard]] double rest() const;

    // Whether they explain too much: something else went the other way.
    [[nodiscard]] bool is_offset() const;

    // Whether the search found a change that is real but has no step in it.
    [[nodiscard]] bool met_creep() const { return creeps_ > 0 && !explained_; }

    // Where the next culprit seemed to be, when the search was cut short or gave up.
    [[nodiscard]] const std::optional<Suspicion>& suspicion() const { return suspicion_; }

    // In the order of the lines, with what lies inside a stop just before it.
    [[nodiscard]] std::vector<Mark> marks() const;

    [[nodiscard]] Survey& survey() { return survey_; }
    [[nodiscard]] const Survey& survey() const { return survey_; }
    [[nodiscard]] Court& court() { return court_; }

    // About what a quiet benchmark needs for this many suspects, its ends included.
    static std::size_t runs_to_finish(std::size_t suspects, double alpha);

private:
    struct Searched {
        Line line;
        std::optional<Probe> within;  // the stretch that it lies inside
    };

    void explain(Stretch line, double size, std::optional<Probe> within, Terrain& terrain);
    bool pursue(Narrowing& narrowing, Terrain& terrain);
    void examine(Stretch suspect, Narrowing& narrowing, Terrain& terrain);
    std::optional<Probe> explore(Stretch branch, Probe within, Terrain& terrain);
    [[nodiscard]] Contrast unexplained() const;
    [[nodiscard]] double as_measured(double size) const;

    Survey survey_;
    Court court_;
    std::vector<Confirmation> causes_;
    std::vector<Searched> searched_;
    std::optional<Suspicion> suspicion_;
    bool explained_ = false;
    std::size_t creeps_ = 0;
};

}  // namespace regress
