#pragma once

#include <elf.h>
#include <functional>
#include <string>
#include <string_view>
#include <vector>
#include "util/fs.hpp"

namespace regress::layout {

// As much of the ELF format as padding needs: 64 bits, in this machine's byte order.

struct Section {
    std::string_view name;
    Elf64_Shdr header;
    std::size_t header_at;  // in the file
};

// ET_REL, ET_EXEC or ET_DYN, and ET_NONE for anything that is no such file.
Elf64_Half elf_type(std::string_view bytes);
Elf64_Half elf_type_of(const fs::path& file);

// None if the bytes are no such file, or are damaged.
std::vector<Section> sections_of(std::string_view elf);

// Names a program's or library's code and data. Stripping it, or installing it with another run path, does
// not change that. Empty if it has no sections.
std::string code_digest(std::string_view elf);

// The folders in which it looks for libraries.
std::string run_path_of(std::string_view elf);

// A static library with each member replaced by what `change` makes of it, and its index adjusted.
std::string with_changed_members(std::string_view archive,
                                 const std::function<std::string(std::string_view)>& change);

bool is_archive(std::string_view bytes);

// The files that a thin archive stands for. None for any other file.
std::vector<fs::path> thin_members(const fs::path& archive);

}  // namespace regress::layout
