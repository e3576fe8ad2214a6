#pragma once

#include <set>
#include <string>
#include <vector>

#include "util/fs.hpp"
#include "util/regex.hpp"

namespace regress::settings {

// The project's own files, not its dependencies' or builds'. Paths are from its top.
class ProjectFiles {
public:
    explicit ProjectFiles(fs::path folder);

    [[nodiscard]] bool has(const fs::path& file) const { return files_.contains(file); }

    // Empty if it is absent or very large.
    [[nodiscard]] std::string text_of(const fs::path& file) const;

    // Those with such a name, and with such a text in them.
    [[nodiscard]] std::vector<fs::path> named(const Regex& name) const;
    [[nodiscard]] std::vector<fs::path> matching(const Regex& name, const Regex& text) const;

    // The folder of the nearest file with that name, at or above `file`. The top if there is none.
    [[nodiscard]] fs::path folder_with(const fs::path& name, const fs::path& file) const;

private:
    fs::path folder_;
    std::set<fs::path> files_;
};

// The first group of each match.
std::vector<std::string> all_captured(const Regex& pattern, std::string_view text);

// That of the first match, or nothing.
std::string first_captured(const Regex& pattern, std::string_view text);

// Such as bench, sort_benchmark or perf-test, but not perfect_hash.
bool is_named_like_a_benchmark(std::string_view name);

}  // namespace regress::settings
