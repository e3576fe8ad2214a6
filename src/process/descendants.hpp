#pragma once

#include <sys/types.h>

#include <cstddef>
#include <set>
#include <vector>

#include "util/fs.hpp"

namespace regress::process {

// A snapshot of a running process and all below it.
struct Descendants {
    explicit Descendants(pid_t top);

    void signal(int number) const;
    // Their programs and shared libraries.
    [[nodiscard]] std::set<fs::path> mapped_files() const;

    std::vector<pid_t> processes;  // parents first
    std::size_t threads = 0;
    std::size_t runnable_threads = 0;  // running, or waiting for a CPU
};

}  // namespace regress::process
