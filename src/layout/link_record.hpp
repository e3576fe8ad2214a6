#pragma once

#include <optional>
#include <string>
#include <vector>
#include "process/command.hpp"

namespace regress::layout {

// One link of a build, with what is needed to make it again. Each lies in a folder of its own.
struct LinkRecord {
    process::Command command;  // without its output, and with only the variables that a linker needs
    std::string output_name;
    std::string digest;  // the `code_digest` of the output
    fs::path folder;

    // The inputs that the build made, each below this folder at its whole path.
    [[nodiscard]] fs::path inputs() const { return folder / "inputs"; }
    // The build's libraries that those among the inputs need, by name.
    [[nodiscard]] fs::path needed() const { return folder / "needed"; }

    void save() const;
};

// The link that made a program or library with this content, wherever that has been copied since. Of several,
// one that gave it this name.
std::optional<LinkRecord> find_link(const fs::path& links, const fs::path& file);

// Of all that was linked, in order.
std::vector<std::string> code_digests_in(const fs::path& links);

// Copies the links that made the files in these folders, so that later builds cannot alter their inputs.
void copy_links_of(const std::vector<fs::path>& folders, const fs::path& links, const fs::path& to);

// The file or folder that a linker's argument may name is what follows this many characters.
std::size_t start_of_path(const std::string& word);

}  // namespace regress::layout
