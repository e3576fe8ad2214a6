#pragma once

#include <string>
#include <string_view>

namespace regress::profile {

// A linker's symbol as the source has it: with its scopes, but without parameters, template arguments, or the
// suffixes that compilers give to copies of a function.
std::string name_in_source(std::string_view symbol);

// The name without whatever stands in angle brackets or parentheses, and without a return type.
std::string without_arguments(std::string_view name);

}  // namespace regress::profile
