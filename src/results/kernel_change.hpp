// How a GPU kernel's machine code differs between the sides.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace regress::inline results {

// How many instructions of one kind the code holds, which is not how often they run.
struct InstructionChange {
    std::string kind;    // such as "private stores"
    std::string opcode;  // the one that changed most, such as STL
    std::size_t a = 0;
    std::size_t b = 0;

    [[nodiscard]] double change() const { return static_cast<double>(b) - static_cast<double>(a); }
};

struct KernelChange {
    std::string name;
    std::string arch;
    std::map<std::string, double> a;  // by metric; empty if that side lacks the kernel
    std::map<std::string, double> b;
    std::vector<InstructionChange> instructions;  // the largest change first; none if it was not disassembled
};

}  // namespace regress::inline results
