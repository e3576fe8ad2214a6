#pragma once

#include <string>
#include <string_view>
#include "stats/random.hpp"

namespace regress::layout {

// Padding moves the code and data behind it, as a harmless edit would, and changes nothing that runs.

// Lengthens some sections of an object, or of each object in a static library. Any other file stays as it is.
std::string with_padded_sections(std::string_view file, stats::Random& random);

// An object that holds nothing but up to a page of padding for code and for each kind of data. Linked first,
// it moves all else. `model` is any ELF file for the same machine.
std::string leading_padding(std::string_view model, stats::Random& random);

}  // namespace regress::layout
