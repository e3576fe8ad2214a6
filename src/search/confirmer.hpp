// Confirms or rejects a candidate by a sequential test, on fresh pairs that played no part in choosing it.
// This alone gives a bisect its error rate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "search/observations.hpp"
#include "stats/alpha.hpp"
#include "stats/paired_test.hpp"

namespace regress::search {

struct Confirmation {
    PointPair points;
    std::vector<PointPair> parts;  // changes between those points that are not the candidate's own
    stats::PairedTest test;
    std::vector<double> a;  // as if it had had the parts' changes
    std::vector<double> b;
    std::size_t pairs_seen = 0;     // of all the search's pairs for these points
    std::optional<PointPair> drop;  // a later step that went the other way
    bool is_undone = false;         // by that step, so that the bad end lacks this change

    void add(const stats::Pair& pair);

    // The candidate's own change.
    [[nodiscard]] Contrast contrast() const { return apart_from(points, parts); }
};

class Confirmer {
public:
    // All its tests together confirm a harmless candidate with chance at most `alpha`.
    Confirmer(Observations& observations, double threshold, stats::Alpha alpha, std::uint64_t seed);

    // Absent unless B differs from A in the ends' direction, both with the parts' changes and without them.
    // The test is abandoned once `is_worth_it` says no.
    std::optional<Confirmation> confirm(
        PointPair points, const std::vector<PointPair>& parts, double expected_effect,
        const std::function<bool()>& is_worth_it = [] { return true; });

    // A test ends as soon as it is significant, when its interval can read "1.01 to 19 times". This adds a
    // few pairs.
    void narrow(Confirmation& confirmation) const;

    // Adds the pairs of the same points that were run later, which narrow the interval.
    void update(Confirmation& confirmation) const;

private:
    Observations* observations_;
    double margin_;
    stats::Alpha alpha_;
    stats::Random random_;
};

}  // namespace regress::search
