#pragma once

#include <memory>

#include "measure/suite_index.hpp"
#include "util/fs.hpp"

namespace regress::job {

struct KernelFiles {
    std::string name;  // starts each error
    fs::path folder;
    std::string glob;
    std::vector<fs::path> own_folders;  // if there are any, a file elsewhere may be another side's
};

// Reads the GPU code in the files and folders that match, once. Every run then gives the same figures.
std::unique_ptr<measure::Runner> kernel_runner(KernelFiles files, measure::SuiteIndex& index);

// The instructions that came and went in the kernel whose row has that key. Both runners are of the kind
// above, and have run. Only the first few kernels get any, and each in one row.
std::optional<KernelChange> change_of_kernel(const measure::Runner& a, measure::Runner& b, const Row& row,
                                             const std::string& key, Notes& notes);

}  // namespace regress::job
