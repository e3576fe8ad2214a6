// What comes after a culprit is confirmed: its diffstat and builds, and if asked for, its functions and
// hunks.
#pragma once

#include "workflows/bisect/hunk_search.hpp"

namespace regress::bisect {

struct CulpritStudy {
    HunkSearch::Setup setup;
    JournaledOracle* oracle;   // that confirmed the culprit
    search::PointPair points;  // its parent, and itself

    // Costs no build and no run.
    void describe(Culprit& culprit) const;

    void explain(Culprit& culprit) const;

    // Throws OutOfBudget and Interrupted.
    void search_hunks(Culprit& culprit, Report& report) const;
};

}  // namespace regress::bisect
