#pragma once

#include <set>
#include <string>
#include "isolation/foreign_code.hpp"
#include "process/command.hpp"

namespace regress::isolation {

// Folders that go in front of variables such as PYTHONPATH, so that each side finds its own copy first.
class SearchPaths {
public:
    // Adds what would keep this run from the foreign file, and gives the variable's name. Empty if nothing
    // would.
    std::string add_cure(const ForeignFile& foreign, const TracedRun& run, const Environment& environment);

    void apply(const build::BuildTree& tree, Environment& environment) const;

    // It grows with each cure.
    [[nodiscard]] std::size_t size() const { return folders_.size(); }

private:
    std::set<std::pair<std::string, fs::path>>
        folders_;                        // each variable with a folder, from the top of the tree
    std::set<fs::path> script_folders_;  // that Python would search before PYTHONPATH
};

}  // namespace regress::isolation
