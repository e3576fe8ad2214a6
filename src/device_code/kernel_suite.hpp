// Kernels as a suite: each kernel and architecture is a benchmark.
#pragma once

#include "device_code/kernel.hpp"
#include "results/suite.hpp"

namespace regress::device_code {

// Copies of one name are numbered by their files' names and their places in those. Where these are the same,
// as in Triton's cache, the worst comes first. The kernels are put in the order of their benchmarks.
SuiteResults suite_of(std::vector<Kernel>& kernels);

// By the names of their metrics.
Values figures_of(const Kernel& kernel);

// Gives a kernel the name that it had in the earlier suite, if it alone has taken that one's place: under the
// same name with other parameters, or with the same parameters under another name.
void follow_renames(const SuiteResults& earlier, SuiteResults& suite);

}  // namespace regress::device_code
