#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "util/regex.hpp"

namespace regress {

// The project's own files, not its dependencies' or builds'.
class ProjectFiles {
public:
    explicit ProjectFiles(std::filesystem::path folder);

    [[nodiscard]] bool has(const std::filesystem::path& file) const { return files_.contains(file); }
    [[nodiscard]] std::string text_of(const std::filesystem::path& file) const;

    // Those with such a name and such a text in them.
    [[nodiscard]] std::vector<std::filesystem::path> matching(const Regex& name, const Regex& text) const;

private:
    std::filesystem::path folder_;
    std::set<std::filesystem::path> files_;
};

}  // namespace regress
