#include "build/build_definition.hpp"

#include <algorithm>
#include <array>
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::build {

namespace {

bool is_header(const fs::path& name) {
    static const Regex header(R"(\.(?:h|hh|hpp|hxx|cuh|inc|inl|ipp|def)\z)");
    return header.is_in(name.native());
}

bool is_cmake_list(const fs::path& name) {
    return name.filename() == "CMakeLists.txt" || name.extension() == ".cmake";
}

// CMake keeps an option's first value, whatever its default has become.
bool changes_cmake_cache(const ChangedFile& change) {
    if (!is_cmake_list(change.name)) return !is_header(change.name);
    static const Regex cached(R"((?i)\b\w*option\s*\([^)]*\)|\bset\s*\([^)]*(?:\bCACHE\b|_INIT\b)[^)]*\))");
    const auto settings_in = [](const std::string& text) {
        return transformed(cached.find_all(text), [](const Regex::Groups& found) { return found[0]; });
    };
    return settings_in(change.before) != settings_in(change.after);
}

}  // namespace

bool may_define_build(const fs::path& name, const std::set<std::string>& words) {
    static const Regex definition(
        R"(\A(?:(?:GNU)?[Mm]akefile(?:\..*)?|.*\.(?:mk|mak)|configure(?:\.ac)?|CMake(?:User)?Presets\.json)\z)");
    static const Regex script(R"(\.(?:sh|bash|py|pl)\z)");
    const auto names_it = [&](const fs::path& word) { return word.filename() == name.filename(); };
    return definition.is_in(name.filename().native()) || is_header(name) || is_cmake_list(name) ||
           (script.is_in(name.native()) && std::ranges::any_of(words, names_it));
}

std::vector<fs::path> outdated_by(const std::vector<ChangedFile>& changes, const fs::path& tree) {
    if (changes.empty()) return {};
    std::vector<fs::path> cmake_caches;
    bool tracks_commands = false;
    bool tracks_headers = false;
    std::error_code none;
    for (const fs::path& file :
         fs::recursive_directory_iterator(tree, fs::directory_options::skip_permission_denied, none)) {
        if (file.filename() == "CMakeCache.txt") cmake_caches.push_back(file);
        tracks_commands |= contains(std::array{"CMakeCache.txt", ".ninja_log", ".fingerprint", "bazel-out"},
                                    file.filename());
        tracks_headers |= contains(std::array{".d", ".Po", ".Plo"}, file.extension());
    }
    if (tracks_commands)
        return std::ranges::any_of(changes, changes_cmake_cache) ? cmake_caches : std::vector<fs::path>();
    const auto goes_unnoticed = [&](const ChangedFile& change) {
        return !is_header(change.name) || !tracks_headers;
    };
    return std::ranges::any_of(changes, goes_unnoticed) ? std::vector{tree} : std::vector<fs::path>();
}

}  // namespace regress::build
