#pragma once

#include "measure/sampler.hpp"
#include "store/journal.hpp"

namespace regress::bisect {

// A pair on each slot, as the journal stores them, in the order asked for. None if the budget has ended. A
// Failure names the side at fault. `label` names the two sides in a note about nodes that disagree.
std::vector<store::LoggedPair> run_pairs(measure::SideRunner& a, measure::SideRunner& b,
                                         const std::string& label,
                                         const std::vector<measure::MetricSpec>& specs,
                                         measure::Sampler& sampler);

// One run, as the journal stores it. Absent if the budget has ended.
std::optional<store::LoggedRun> run_single(measure::SideRunner& side, const measure::SideRunner& other,
                                           measure::Sampler& sampler);

}  // namespace regress::bisect
