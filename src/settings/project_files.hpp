#pragma once

#include <set>
#include <string>
#include <vector>

#include "util/fs.hpp"
#include "util/regex.hpp"

namespace regress::settings {

// The project's own files, not its dependencies' or builds'.
class ProjectFiles {
public:
    explicit ProjectFiles(fs::path folder);

    [[nodiscard]] bool has(const fs::path& file) const { return files_.contains(file); }
    [[nodiscard]] std::string text_of(const fs::path& file) const;

    // Those with such a name and such a text in them.
    [[nodiscard]] std::vector<fs::path> matching(const Regex& name, const Regex& text) const;

private:
    fs::path folder_;
    std::set<fs::path> files_;
};

}  // namespace regress::settings
