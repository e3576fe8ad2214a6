#pragma once

#include "process/command.hpp"
#include "util/fs.hpp"

namespace regress::build {

inline constexpr const char* cargo_target_variable = "CARGO_TARGET_DIR";

// Whether Cargo would build the checkout into a folder outside it and its {prefix}. It would then take one
// side's build for the other's, since it goes by the dates of files.
bool shares_cargo_target(const fs::path& top, const fs::path& folder, const Environment& environment);

}  // namespace regress::build
