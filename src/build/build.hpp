// One build: what it is, what names it in the cache, and running it.
#pragma once

#include <filesystem>
#include <string>

#include "build/build_tree.hpp"
#include "plan/sides.hpp"
#include "settings/settings.hpp"

namespace regress {

struct Build {
    const Settings* settings;
    const Side* side;
    std::string line;  // empty where there is nothing to build
    Placeholders values;
    bool at_top = false;  // of the tree, wherever the user stands

    // The command and variables as they will be, but for {prefix}.
    [[nodiscard]] std::string text() const;

    // The digest of all that decides what the build makes, its sources apart.
    [[nodiscard]] std::string recipe() const;

    // The site for a tree, with the folder where commands start.
    [[nodiscard]] BuildTree site_in(const std::filesystem::path& tree,
                                    const std::filesystem::path& prefix) const;

    // "commit 1a2b3c4d5e (the build 'make')": the subject of a failure's sentence.
    [[nodiscard]] std::string subject() const;
    [[nodiscard]] std::string title() const;

    // Gives how it failed, as the end of that sentence, or nothing if it did not.
    // Throws TransientFailure or DiskFull where the sources are not to blame.
    [[nodiscard]] std::string run(const BuildTree& site) const;
};

}  // namespace regress
