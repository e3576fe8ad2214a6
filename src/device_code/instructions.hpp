// The kinds of instruction in a kernel, from what the vendor's disassembler prints.
#pragma once

#include <map>

#include "device_code/kernel.hpp"
#include "results/kernel_change.hpp"

namespace regress::device_code {

// How often each occurs.
using Opcodes = std::map<std::string, std::size_t>;

// Commands that would list the kernel in that file, which holds its image. The likeliest comes first.
std::vector<std::vector<std::string>> disassemblers_for(const Kernel& kernel, const fs::path& image);

Opcodes opcodes_in(std::string_view listing);

// Only the kinds whose number differs.
std::vector<InstructionChange> changes_between(const Opcodes& a, const Opcodes& b);

}  // namespace regress::device_code
