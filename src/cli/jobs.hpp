// What several commands do alike, before and after their job.
#pragma once

#include <filesystem>

#include "cli/option_resolver.hpp"
#include "results/report.hpp"
#include "util/progress.hpp"

namespace regress {

struct Judged {
    Report report;
    Definitions definitions;
    std::string revision;  // that the baseline was recorded at, if it was
};

// The present against the baseline that the options name.
Judged judge_against_baseline(const OptionResolver& resolver, Progress& progress);

// The time is now, and the command is the one typed, with its seed.
Provenance provenance_of(const OptionResolver& resolver, std::uint64_t seed);

// Gives each culprit the command that shows it.
void add_checks(BisectReport& report, const OptionResolver& resolver, const Definitions& definitions);

std::filesystem::path history_file(const OptionResolver& resolver);

// Adds the results of the sides that are commits to the history. What goes wrong there becomes a note.
void keep_in_history(Report& report, const OptionResolver& resolver, const Definitions& definitions);

}  // namespace regress
