// `regress ci`: a comparison whose verdict decides whether a change may go in.
#pragma once

#include "results/document.hpp"
#include "settings/option_resolver.hpp"
#include "util/progress.hpp"

namespace regress::ci {

// Judges the working tree against the merge base or a baseline, and with --bisect searches for the causes.
Document run_gate(const settings::OptionResolver& resolver, Progress& progress);

// Makes it a gate's report, with the waivers applied.
void close_gate(Report& report, const std::vector<Waiver>& waivers, bool is_strict);

// For `regress compare`: a config's benchmarks that have no two sides take side A from its [ci] table.
void take_side_from_gate(settings::OptionResolver& resolver);

}  // namespace regress::ci
