#pragma once

#include <string_view>

namespace regress::report {

// The files of this folder, compiled in.
std::string_view page_style();
std::string_view page_script();

}  // namespace regress::report
