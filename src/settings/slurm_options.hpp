// What to ask Slurm for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "process/command.hpp"

namespace regress::settings {

enum class Work : std::uint8_t { build, run };

// Texts that are empty, and counts of zero, leave the choice to Slurm.
struct Resources {
    std::string partition;
    std::string account;
    std::string constraint;
    std::string gpus;  // on each node: a count, or TYPE:COUNT
    std::string time;  // as Slurm writes it
    std::size_t nodes = 1;
    std::size_t cpus = 0;
    std::vector<std::string> arguments;
};

struct SlurmOptions {
    Resources build;
    Resources run;
};

// From assignments such as partition=gpu, build.cpus=32 or run.time=2h. Throws UsageError.
SlurmOptions read_slurm_options(const std::vector<std::string>& assignments);

// Where we ourselves run.
struct SlurmAllocation {
    std::string job;  // empty on a login node
    std::size_t nodes = 0;
    bool is_in_step = false;  // which then holds resources that ours must share
};

SlurmAllocation allocation_in(const Environment& environment);

// srun and its options, for one task on each node. The program is left to be added.
std::vector<std::string> srun_words(const SlurmOptions& options, Work work, const SlurmAllocation& allocation,
                                    const std::string& name, const std::vector<std::string>& excluded_nodes);

}  // namespace regress::settings
