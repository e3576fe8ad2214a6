#pragma once

#include <string>
#include <vector>
#include "process/command.hpp"

namespace regress::layout {

// Records a link that has just succeeded, in a folder below `links`. The files that the build made are kept
// with it, since a compiler deletes its temporary objects. The build is in the folder that holds `links`.
void record_link(process::Command command, const fs::path& links);

// `regress record-link LINKER ARGUMENT...`, which the stand-in starts.
void run_as_recorder(const std::vector<std::string>& words);

}  // namespace regress::layout
