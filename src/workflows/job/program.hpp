#pragma once

#include "build/build_tree.hpp"
#include "process/command.hpp"

namespace regress::job {

// A user's program with variants, ready for a worker's words to be added. Python finds our module in it.
process::Command program_command(const settings::SideSpec& side, const process::Placeholders& values,
                                 const build::BuildTree& tree);

}  // namespace regress::job
