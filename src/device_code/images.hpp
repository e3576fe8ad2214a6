// The kernels of one architecture's ELF image. Each throws Damaged.
#pragma once

#include "device_code/kernel.hpp"
#include "layout/elf.hpp"

namespace regress::device_code {

std::vector<Kernel> kernels_of_cubin(const layout::ElfFile& cubin);
std::vector<Kernel> kernels_of_code_object(const layout::ElfFile& object);

struct Symbol {
    std::string_view name;
    Elf64_Sym entry;
};

// In the order of its table. A stripped image has only the dynamic one.
std::vector<Symbol> symbols_of(const layout::ElfFile& image);

}  // namespace regress::device_code
