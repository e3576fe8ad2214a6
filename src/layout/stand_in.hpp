#pragma once

#include <string_view>
#include "process/command.hpp"

namespace regress::layout {

// gcc and clang look for their linker in COMPILER_PATH first. A script there lets us see every link of a
// build without editing the build.

inline constexpr std::string_view recorder_word = "record-link";
inline constexpr const char* links_variable = "REGRESS_LINKS";

std::string_view stand_in_script();

// Makes a build with this environment record its links in `links`. The script is kept in `cache`, since a
// build may store its path. `scratch` is a folder on the same disk.
void record_links(Environment& environment, const fs::path& links, const fs::path& cache,
                  const fs::path& scratch);

}  // namespace regress::layout
