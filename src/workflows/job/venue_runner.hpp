// The runs of a side that is in a place of its own.
#pragma once

#include "build/build_tree.hpp"
#include "measure/runner.hpp"
#include "plan/sides.hpp"

namespace regress::job {

struct BuiltVenue {
    process::Venue* venue;
    build::BuildTree tree;  // in that place's paths
    Note note;              // of what machine it is
};

// Reaches the side's place and builds there, unless the job already has. Nothing is cached, since what a name
// such as an image's stands for may change. Throws TransientFailure.
BuiltVenue built_venue(const plan::Side& side, const plan::Planned& planned, process::Executor& executor);

// A run that is lost is made again. `has_own_cpus`: the user has chosen them.
std::unique_ptr<measure::Runner> venue_runner(std::unique_ptr<measure::Runner> runner, process::Venue& venue,
                                              bool has_own_cpus);

}  // namespace regress::job
