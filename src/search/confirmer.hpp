// Confirms or rejects a candidate by a sequential test, on fresh pairs that played no part in choosing it.
// This alone gives a bisect its error rate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "search/confirmation.hpp"
#include "search/observations.hpp"
#include "stats/alpha.hpp"

namespace regress::search {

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
