#pragma once

#include <cstddef>
#include <filesystem>

#include "process/descriptor.hpp"

namespace regress {

// Removes the folders of jobs that were killed.
void remove_abandoned_jobs(const std::filesystem::path& cache);

// Private folders for one job. They go when the object does, or after a crash, when the next job starts.
class Workspace {
public:
    explicit Workspace(const std::filesystem::path& cache);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    // All have paths of the same length, since that length can move a program's stack and data.
    std::filesystem::path new_folder();

private:
    std::filesystem::path folder_;
    Descriptor lock_;
    std::size_t folders_ = 0;
};

}  // namespace regress
