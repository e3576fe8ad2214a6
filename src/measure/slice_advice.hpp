#pragma once

#include <map>
#include <utility>
#include <vector>

#include "results/row.hpp"

namespace regress::measure {

struct SideRunner;

// Tells when slices would shorten a job: it is long, and spends its time on pairs of a program that computes,
// whose two sides differ little.
class SliceAdvice {
public:
    using Sides = std::pair<const SideRunner*, const SideRunner*>;

    void add(Sides sides, const Values& a, const Values& b);
    // `seconds` are those of all the job's runs so far.
    [[nodiscard]] bool is_due(double seconds) const;

private:
    struct Pairs {
        std::vector<double> log_ratios;
        double seconds = 0;
        double seconds_in_doubt = 0;  // all of those, or none
    };

    std::map<Sides, Pairs> pairs_;
    double seconds_in_doubt_ = 0;
};

}  // namespace regress::measure
