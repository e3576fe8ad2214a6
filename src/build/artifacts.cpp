#include "build/artifacts.hpp"

#include <set>

#include "build/build_inputs.hpp"
#include "util/folders.hpp"

namespace regress::build {
namespace {

void copy_following_links(const fs::path& from, const fs::path& to) {
    std::error_code dangling;
    if (fs::is_regular_file(from, dangling)) {
        fs::create_directories(to.parent_path());
        fs::copy_file(from, to, fs::copy_options::skip_existing);
        return;
    }
    if (!fs::is_directory(from, dangling) || from.filename() == ".git") return;
    // A link to a folder above itself would never end.
    if (fs::is_symlink(from) && lies_in(fs::canonical(from.parent_path()), fs::canonical(from))) return;
    fs::create_directories(to);
    for (const fs::path& inside : fs::directory_iterator(from))
        copy_following_links(inside, to / inside.filename());
}

bool is_shared_library(const fs::path& file) {
    const std::string name = file.filename();
    return name.starts_with("lib") && (name.ends_with(".so") || name.find(".so.") != std::string::npos);
}

}  // namespace

std::optional<std::string> keep_artifacts(const std::vector<std::string>& patterns, const fs::path& tree,
                                          const fs::path& folder, const fs::path& to) {
    for (const std::string& pattern : patterns) {
        std::set<fs::path> matches = paths_matching(folder, pattern);
        std::erase_if(matches, [&](const fs::path& match) { return !lies_in(match, tree); });
        if (matches.empty()) return pattern;
        for (const fs::path& match : matches)
            copy_following_links(match, to / match.lexically_relative(tree));
    }
    return std::nullopt;
}

std::vector<fs::path> place_artifacts(const fs::path& kept, const fs::path& tree) {
    std::set<fs::path> libraries;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(kept)) {
        const fs::path place = tree / entry.path().lexically_relative(kept);
        // What the commit has there may be a link, which must not be written through.
        if (!entry.is_directory() || !fs::is_directory(fs::symlink_status(place))) remove_tree(place);
        if (entry.is_directory()) {
            fs::create_directories(place);
            continue;
        }
        fs::copy_file(entry, place);
        if (is_shared_library(place)) libraries.insert(place.parent_path());
    }
    return {libraries.begin(), libraries.end()};
}

}  // namespace regress::build
