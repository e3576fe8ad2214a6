#pragma once

#include <cstddef>
#include <memory>

#include "process/executor.hpp"
#include "settings/option_set.hpp"
#include "settings/slurm_options.hpp"

namespace regress::executors {

// As --executor, --slurm, --jobs and --at-once say. Null for this machine, one thing at a time.
std::unique_ptr<process::Executor> make_executor(const settings::OptionSet& options);

// Each build is an srun of its own, and each slot an exclusive one that lasts for many runs. Nothing is
// submitted until something is asked for. A refusal is a UsageError.
std::unique_ptr<process::Executor> slurm_executor(settings::SlurmOptions options, std::size_t jobs);

}  // namespace regress::executors
