// Which kernels' machine code differs between two sides, and how.
#pragma once

#include <set>

#include "device_code/kernel.hpp"
#include "results/kernel_change.hpp"
#include "results/note.hpp"

namespace regress::job {

// By the vendor's disassembler. None, with a note, where that is missing or fails.
std::vector<InstructionChange> changed_instructions(const device_code::Kernel& a,
                                                    const device_code::Kernel& b, Notes& notes);

// Of the files that each side's run has opened. Those that both have opened are not read. The worst comes
// first.
std::vector<KernelChange> changed_kernels(const std::set<fs::path>& a, const std::set<fs::path>& b,
                                          Notes& notes);

}  // namespace regress::job
