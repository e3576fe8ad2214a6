// Projects whose benchmark prints the number in a file, so that every verdict is exact.
#pragma once

#include <string>
#include <vector>

#include "tests/support/sandbox.hpp"

namespace regress {

// Logs a line to ~/builds, and fails for a cost that is no number.
inline constexpr const char* costed_build =
    " --build 'echo >> ~/builds; grep [0-9] cost > built || { echo syntax error; false; }'";
inline constexpr const char* costed_run = " --run 'cat built' --extract '([0-9.]+)' ";

// One commit for each cost, each with a tree of its own. Gives their ids.
inline std::vector<std::string> commit_costs(const Sandbox& box, const std::vector<std::string>& costs) {
    std::vector<std::string> ids;
    for (const std::string& cost : costs) {
        box.shell("echo " + cost + " > cost; echo >> changes");
        ids.push_back(box.commit("Step " + std::to_string(ids.size())));
    }
    return ids;
}

inline Ran bisect_costs(const Sandbox& box, const std::string& good,
                        const std::string& options = "--format json") {
    return box.run("regress bisect --good " + good + costed_build + costed_run + options);
}

// The lines in a file of the home folder.
inline int lines_in(const Sandbox& box, const std::string& log) {
    return std::stoi(box.shell("touch ~/" + log + "; wc -l < ~/" + log));
}

}  // namespace regress
