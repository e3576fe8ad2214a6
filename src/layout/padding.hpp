#pragma once

#include <string>
#include "layout/elf.hpp"
#include "stats/random.hpp"

namespace regress::layout {

// Padding moves the code and data behind it, as a harmless edit would, and changes nothing that runs.

// Lengthens some sections of an object, or of each object in a static library. Any other file stays as it is.
std::string with_padded_sections(const ElfFile& file, stats::Random& random);

// An object that holds nothing but up to a page of padding for code and for each kind of data. Linked first,
// it moves all else. `model` is any ELF file for the same machine.
std::string leading_padding(const ElfFile& model, stats::Random& random);

}  // namespace regress::layout
