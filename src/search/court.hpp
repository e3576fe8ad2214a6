// Where a suspect is tried, on pairs that played no part in choosing it. This alone carries the promise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "search/survey.hpp"
#include "stats/paired_test.hpp"

namespace regress {

struct Confirmation {
    Probe probe;
    std::vector<Probe> parts;  // changes within the probe's own that are not the suspect's doing
    PairedTest test;
    std::vector<double> a;  // as if it had had the parts' changes
    std::vector<double> b;
    std::size_t pairs_seen = 0;  // of the survey's pairs for this probe

    void add(const Pair& pair);

    // The suspect's own change.
    [[nodiscard]] Contrast contrast() const { return apart_from(probe, parts); }
};

class Court {
public:
    // All its trials together convict a harmless suspect with chance at most `alpha`.
    Court(Survey& survey, double threshold, double alpha, std::uint64_t seed);

    // Absent unless B differs from A in the ends' direction, with the parts' changes and without them.
    // `aim` is the size expected. The trial is dropped once `is_worth_it` says no.
    std::optional<Confirmation> try_case(
        Probe probe, const std::vector<Probe>& parts, double aim,
        const std::function<bool()>& is_worth_it = [] { return true; });

    // A trial ends at its first proof, which can read "1.01 to 19 times". A few more pairs mend that.
    void narrow(Confirmation& confirmation) const;

    // Adds the probe's later pairs, which narrow the interval.
    void update(Confirmation& confirmation) const;

private:
    Survey* survey_;
    double margin_;
    double alpha_;
    Random random_;
    double trials_ = 0;
};

}  // namespace regress
