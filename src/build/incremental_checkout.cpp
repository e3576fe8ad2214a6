#include "build/incremental_checkout.hpp"

#include <set>

#include "build/build_definition.hpp"
#include "build/manifest.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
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

std::vector<ChangedFile> changed_definitions(const fs::path& sources, const fs::path& tree,
                                             const std::set<std::string>& build_words) {
    std::vector<ChangedFile> changes;
    for (const fs::directory_entry& source : fs::recursive_directory_iterator(sources)) {
        const fs::path name = source.path().lexically_relative(sources);
        if (!may_define_build(name, build_words) || !source.is_regular_file() ||
            is_same_entry(source, tree / name))
            continue;
        changes.push_back(
            {name, fs::is_regular_file(tree / name) ? read_file(tree / name) : "", read_file(source)});
    }
    return changes;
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
    for (const fs::path& outdated : outdated_by(changed_definitions(sources, tree(), build_words), tree()))
        remove_tree(outdated);
    return fs::exists(tree());
}

bool IncrementalCheckout::start(const fs::path& sources, const std::set<std::string>& build_words) {
    std::set<std::string, std::greater<>> outdated;
    const bool was_used = remove_outdated(sources, build_words);
    if (was_used) {
        const std::vector<std::string> names = split(read_file(home() / source_list), '\0');
        outdated.insert(names.begin(), names.end() - 1);
        // A source that changes within the same tick as the last build would look up to date.
        touch_at_next_tick(home() / source_list);
    } else {
        entry_.empty();
    }
    remove_manifest(home());
    fs::create_directories(tree());

    std::string listed;
    for (const fs::directory_entry& source : fs::recursive_directory_iterator(sources)) {
        const fs::path name = source.path().lexically_relative(sources);
        outdated.erase(name);
        listed += name.native() + '\0';
        if (is_same_entry(source, tree() / name)) continue;
        remove_tree(tree() / name);
        if (fs::is_directory(source.symlink_status())) {
            fs::create_directory(tree() / name);
        } else {
            fs::copy(source, tree() / name, fs::copy_options::copy_symlinks);
        }
    }
    // Files before their folders, which stay if a build has put something there.
    for (const std::string& name : outdated) {
        std::error_code stays;
        if (!passes_through_link(tree(), name)) fs::remove(tree() / name, stays);
    }
    write_file(home() / source_list, listed);
    return was_used;
}

void IncrementalCheckout::finish(const store::CacheRecord& record) {
    entry_.keep(record);
}

void IncrementalCheckout::hide() noexcept {
    std::error_code error;
    fs::rename(tree(), hidden_tree(), error);
    if (error) remove_tree(tree());
}

}  // namespace regress::build
