// The loader that a 64-bit ELF program names. Only standard headers, since the portable file's launcher uses
// it.
#pragma once

#include <elf.h>

#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

namespace regress::elsewhere {

// Where the program's PT_INTERP header lies, and what it holds.
inline std::pair<std::size_t, Elf64_Phdr> loader_header(const std::string& program) {
    Elf64_Ehdr file{};
    if (program.size() >= sizeof file) std::memcpy(&file, program.data(), sizeof file);
    for (std::size_t index = 0; file.e_ident[EI_CLASS] == ELFCLASS64 && index < file.e_phnum; ++index) {
        const std::size_t place = file.e_phoff + index * file.e_phentsize;
        Elf64_Phdr header{};
        if (place + sizeof header <= program.size()) std::memcpy(&header, &program[place], sizeof header);
        if (header.p_type == PT_INTERP) return {place, header};
    }
    throw std::runtime_error("a program that is to be copied names no loader");
}

inline std::string loader_of(const std::string& program) {
    const std::size_t start = loader_header(program).second.p_offset;
    return program.substr(start, program.find('\0', start) - start);
}

// The kernel reads the name from anywhere in the file, so it is added at the end. Starting the loader by hand
// would not do: regress starts itself through /proc/self/exe, which would then be the loader.
inline std::string with_loader(std::string program, const std::string& loader) {
    auto [place, header] = loader_header(program);
    header.p_offset = program.size();
    header.p_filesz = loader.size() + 1;
    std::memcpy(&program[place], &header, sizeof header);
    return program + loader + '\0';
}

// The one that it was linked with, which stays at the address of the name.
inline std::string first_loader_of(const std::string& program) {
    Elf64_Ehdr file{};
    std::memcpy(&file, program.data(), sizeof file);
    const std::size_t address = loader_header(program).second.p_vaddr;
    for (std::size_t index = 0; index < file.e_phnum; ++index) {
        Elf64_Phdr part{};
        std::memcpy(&part, &program[file.e_phoff + index * file.e_phentsize], sizeof part);
        if (part.p_type != PT_LOAD || address < part.p_vaddr || address >= part.p_vaddr + part.p_filesz)
            continue;
        const std::size_t start = address - part.p_vaddr + part.p_offset;
        return program.substr(start, program.find('\0', start) - start);
    }
    return loader_of(program);
}

}  // namespace regress::elsewhere
