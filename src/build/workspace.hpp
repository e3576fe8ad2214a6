#pragma once

#include <cstddef>

#include "util/descriptor.hpp"
#include "util/fs.hpp"

namespace regress::build {

// Removes the folders of jobs that were killed.
void remove_abandoned_jobs(const fs::path& cache);

// Private folders for one job. They go when the object does, or after a crash or a hasty stop, when the next
// job starts.
class Workspace {
public:
    explicit Workspace(const fs::path& cache);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    // All have paths of the same length, since that length can move a program's stack and data.
    fs::path new_folder();

private:
    fs::path folder_;
    Descriptor lock_;
    std::size_t folders_ = 0;
};

}  // namespace regress::build
