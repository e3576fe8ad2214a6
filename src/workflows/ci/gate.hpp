// `regress ci`: a comparison whose verdict decides whether a change may go in.
#pragma once

#include "results/document.hpp"
#include "settings/option_resolver.hpp"
#include "util/progress.hpp"

namespace regress::ci {

// Judges the working tree against the merge base or a baseline, and with --bisect searches for the causes.
Document run_gate(settings::OptionResolver& resolver, Progress& progress);

}  // namespace regress::ci
