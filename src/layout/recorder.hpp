#pragma once

#include <string>
#include <vector>

namespace regress::layout {

// `regress record-link LINKER ARGUMENT...`, which the stand-in starts after a link that succeeded. Records it
// in a folder below $REGRESS_LINKS, which lies beside the build. The files that the build made are kept with
// it, since a compiler deletes its temporary objects.
void run_as_recorder(const std::vector<std::string>& words);

}  // namespace regress::layout
