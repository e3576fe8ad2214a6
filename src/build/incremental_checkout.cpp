#include "build/incremental_checkout.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "build/manifest.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::build {
namespace {

// The paths that came from the last sources, as opposed to those that builds made.
constexpr const char* source_list = "sources";

bool is_same_entry(const fs::directory_entry& source, const fs::path& copy) {
    const fs::file_status wanted = source.symlink_status();
    const fs::file_status present = fs::symlink_status(copy);
    if (wanted.type() != present.type()) return false;
    if (fs::is_directory(wanted)) return true;
    if (fs::is_symlink(wanted)) return fs::read_symlink(source) == fs::read_symlink(copy);
    return wanted.permissions() == present.permissions() && source.file_size() == fs::file_size(copy) &&
           read_file(source) == read_file(copy);
}

bool is_header(const fs::path& name) {
    static const Regex header(R"(\.(?:h|hh|hpp|hxx|cuh|inc|inl|ipp|def)\z)");
    return header.is_in(name.native());
}

bool is_cmake_list(const fs::path& name) {
    return name.filename() == "CMakeLists.txt" || name.extension() == ".cmake";
}

// Build tools notice a changed source, but not every change to how it is built. `words` are those of the
// build command.
bool may_define_build(const fs::path& name, const std::set<std::string>& words) {
    static const Regex definition(
        R"(\A(?:(?:GNU)?[Mm]akefile(?:\..*)?|.*\.(?:mk|mak)|configure(?:\.ac)?|CMake(?:User)?Presets\.json)\z)");
    static const Regex script(R"(\.(?:sh|bash|py|pl)\z)");
    const auto names_it = [&](const fs::path& word) { return word.filename() == name.filename(); };
    return definition.is_in(name.filename().native()) || is_header(name) || is_cmake_list(name) ||
           (script.is_in(name.native()) && std::ranges::any_of(words, names_it));
}

// CMake keeps an option's first value, whatever its default has become.
bool changes_cmake_cache(const fs::path& before, const fs::path& after) {
    if (!is_cmake_list(after)) return !is_header(after);
    static const Regex cached(R"((?i)\b\w*option\s*\([^)]*\)|\bset\s*\([^)]*(?:\bCACHE\b|_INIT\b)[^)]*\))");
    const auto settings_in = [](const fs::path& file) {
        const std::string text = fs::is_regular_file(file) ? read_file(file) : "";
        return transformed(cached.find_all(text),
                           [](const Regex::Groups& found) { return std::string(found[0]); });
    };
    return settings_in(before) != settings_in(after);
}

// What must be removed from a tree that has been built in, so that the next build follows these sources. That
// is the tree itself if only a clean build will do.
std::vector<fs::path> outdated_by(const fs::path& sources, const fs::path& tree,
                                  const std::set<std::string>& build_words) {
    std::vector<fs::path> changed;
    for (const fs::directory_entry& source : fs::recursive_directory_iterator(sources)) {
        const fs::path name = source.path().lexically_relative(sources);
        if (may_define_build(name, build_words) && source.is_regular_file() &&
            !is_same_entry(source, tree / name))
            changed.push_back(name);
    }
    if (changed.empty()) return {};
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
    const auto goes_unnoticed = [&](const fs::path& name) {
        return tracks_commands ? changes_cmake_cache(tree / name, sources / name)
                               : !is_header(name) || !tracks_headers;
    };
    if (std::ranges::none_of(changed, goes_unnoticed)) return {};
    return tracks_commands ? cmake_caches : std::vector{tree};
}

bool passes_through_link(const fs::path& tree, const fs::path& name) {
    std::error_code gone;
    return fs::canonical((tree / name).parent_path(), gone) != (tree / name).parent_path();
}

}  // namespace

bool IncrementalCheckout::is_used() const {
    return entry_.record() && fs::exists(home() / source_list);
}

// False if nothing is left to build on.
bool IncrementalCheckout::remove_outdated(const fs::path& sources, const std::set<std::string>& build_words) {
    // A build that was killed outright may have left half-written files that look up to date.
    if (!is_used() || !matches_manifest(home())) return false;
    entry_.drop_record();
    remove_unlisted(home());
    if (fs::exists(hidden_tree())) fs::rename(hidden_tree(), tree());
    for (const fs::path& outdated : outdated_by(sources, tree(), build_words)) remove_tree(outdated);
    return fs::exists(tree());
}

bool IncrementalCheckout::start(const fs::path& sources, const std::set<std::string>& build_words,
                                const std::string& setup) {
    std::set<std::string, std::greater<>> outdated;
    std::set<fs::path> rebuilt;
    fs::file_time_type last_start;
    const fs::path sign_of_setup = home() / ("setup " + setup);
    const bool was_used =
        (setup.empty() || fs::exists(sign_of_setup)) && remove_outdated(sources, build_words);
    if (was_used) {
        const std::vector<std::string> names = split(read_file(home() / source_list), '\0');
        outdated.insert(names.begin(), names.end() - 1);
        last_start = fs::last_write_time(home() / source_list);
        // A source that changes within the same tick as the last build would look up to date.
        touch_at_next_tick(home() / source_list);
    } else {
        entry_.empty();
    }
    remove_manifest(home());
    if (!setup.empty()) write_cached_file(sign_of_setup, "");
    fs::create_directories(tree());

    std::string listed;
    std::multimap<fs::file_time_type, fs::path> copied;
    for (const fs::directory_entry& source : fs::recursive_directory_iterator(sources)) {
        const fs::path name = source.path().lexically_relative(sources);
        outdated.erase(name);
        listed += name.native() + '\0';
        if (is_same_entry(source, tree() / name)) continue;
        if (fs::is_regular_file(source.symlink_status())) copied.emplace(source.last_write_time(), name);
        std::error_code absent;
        if (was_used && fs::last_write_time(tree() / name, absent) > last_start) rebuilt.insert(name);
        remove_tree(tree() / name);
        if (fs::is_directory(source.symlink_status())) {
            fs::create_directory(tree() / name);
        } else {
            fs::copy(source, tree() / name, fs::copy_options::copy_symlinks);
        }
    }
    // All are new here, but in their old order. One that builds rewrite is a product, and stays as stale as
    // it was.
    touch(home());
    fs::file_time_type now = fs::last_write_time(home());
    for (const auto& [date, name] : copied)
        fs::last_write_time(tree() / name,
                            rebuilt.contains(name) ? date : now += fs::file_time_type::duration(1));
    // Files before their folders, which stay if a build has put something there.
    for (const std::string& name : outdated) {
        std::error_code stays;
        if (!passes_through_link(tree(), name)) fs::remove(tree() / name, stays);
    }
    write_cached_file(home() / source_list, listed);
    fs::last_write_time(home() / source_list, std::max(now, fs::last_write_time(home() / source_list)));
    return was_used;
}

void IncrementalCheckout::hide() noexcept {
    std::error_code error;
    fs::rename(tree(), hidden_tree(), error);
    if (error) remove_tree(tree());
}

}  // namespace regress::build
