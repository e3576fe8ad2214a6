// What a step among the project's commits may move: submodules, pins and lock files.
#pragma once

#include "workflows/bisect/layered_space.hpp"

namespace regress::bisect {

// A path for each. `submodule` is the one whose commits the step is among, if any.
std::vector<search::Path> paths_of_dependencies(LayeredSpace& space, search::PointPair step,
                                                const std::string& submodule, search::Oracle& oracle);

// Whether the files of the two sides' commits give that any reason to look.
bool may_move_dependencies(const plan::Side& a, const plan::Side& b);

}  // namespace regress::bisect
