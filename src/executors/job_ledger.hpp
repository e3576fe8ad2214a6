// Which of Slurm's jobs are ours. They share a name that no other has, and a locked folder of that name lies
// in the cache. A folder that nobody holds therefore stands for the jobs of a regress that was killed.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <string>
#include <vector>

#include "settings/slurm_options.hpp"
#include "util/descriptor.hpp"
#include "util/fs.hpp"
#include "util/progress.hpp"

namespace regress::executors {

struct QueuedJob {
    std::string id;
    std::string state;
    std::string reason;
};

class JobLedger : boost::noncopyable {
public:
    // First cancels what killed processes left behind, and waits until it is gone.
    JobLedger(const fs::path& cache, settings::SlurmAllocation allocation, Progress* progress);
    ~JobLedger();

    // A file that a node must be able to see.
    [[nodiscard]] fs::path marker() const { return folder_ / "marker"; }

    // For one more job or step.
    std::string new_name();

    // Those of our jobs, or inside an allocation our steps, whose names start so.
    [[nodiscard]] std::vector<QueuedJob> find(const std::string& name) const;

    // Waits until they have ended, or for as long as that is of any use.
    void cancel(const std::string& name) const;

private:
    settings::SlurmAllocation allocation_;
    fs::path folder_;
    Descriptor lock_;
    std::size_t names_ = 0;
};

}  // namespace regress::executors
