#pragma once

#include <set>
#include <string>

#include "workflows/bisect/hunk_search.hpp"

namespace regress::bisect {

// What a job does with each culprit: it names its functions, and if asked for, its hunks.
class CulpritStudy {
public:
    // The functions have that alpha, and so have the hunks. The notes outlive it.
    CulpritStudy(bool wants_hunks, double alpha, Notes& notes)
        : wants_hunks_(wants_hunks),
          for_functions_(alpha),
          for_hunks_(alpha),

          notes_(&notes) {}

    void reseed(std::uint64_t seed) { random_ = stats::Random(seed); }

    // `points` are the culprit's parent and the culprit. Throws OutOfBudget and Interrupted.
    void run(Culprit& culprit, search::PointPair points, const HunkSearch::Setup& setup);

private:
    bool wants_hunks_;
    stats::Alpha for_functions_;
    stats::Alpha for_hunks_;
    stats::Random random_{0};
    Notes* notes_;
    std::set<std::string> entered_;
};

}  // namespace regress::bisect
