#pragma once

#include <cstdint>

#include "job/settings.hpp"
#include "results/progress.hpp"
#include "results/report.hpp"
#include "store/baselines.hpp"

namespace regress {

// Whether the settings ask for all that was recorded. If not, what is left out does not count as removed.
enum class Coverage : std::uint8_t { whole, part };

// The baseline's stored samples as A, against samples taken now as B.
Report compare_with_baseline(const Baseline& baseline, const Settings& settings, Coverage coverage,
                             Progress& progress);

}  // namespace regress
