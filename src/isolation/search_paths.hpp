#pragma once

#include <set>
#include <string>

#include "isolation/foreign_code.hpp"
#include "util/environment.hpp"

namespace regress::isolation {

// Changes to variables such as PYTHONPATH or CPATH, so that each side finds its own copy of a folder.
class SearchPaths {
public:
    struct Cure {
        std::string variable;
        ForeignFile of;
    };

    // Adds what would keep the command from one of these files. Absent if nothing would.
    std::optional<Cure> add_cure(const std::vector<ForeignFile>& files, const TracedCommand& command,
                                 const Environment& environment, const fs::path& project);

    void apply(const Checkout& tree, Environment& environment) const;

    // It grows with each cure.
    [[nodiscard]] std::size_t size() const { return changes_.size() + script_folders_.size(); }

private:
    struct Change {
        std::string variable;
        fs::path folder;       // from the top of the tree
        std::string replaces;  // empty where it goes in front

        auto operator<=>(const Change&) const = default;
    };

    std::string redirect(const fs::path& file, const Environment& environment, const fs::path& project,
                         bool only_lists);
    bool add_python_path(const ForeignFile& foreign, const TracedCommand& command, const fs::path& project);

    std::set<Change> changes_;
    std::set<fs::path> script_folders_;  // that Python would search before PYTHONPATH
};

}  // namespace regress::isolation
