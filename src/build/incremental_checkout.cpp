#include "build/incremental_checkout.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <set>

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

// A source that changes within the same tick of the disk's clock as the last build would look up to date.
void wait_for_next_tick(const fs::path& file) {
    const auto touch = [&] {
        utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
        return fs::last_write_time(file);
    };
    process::Backoff backoff;
    for (const auto first = touch(); touch() == first && backoff.waited() < std::chrono::seconds(3);)
        backoff.pause();
}

bool passes_through_link(const fs::path& tree, const fs::path& name) {
    std::error_code gone;
    return fs::canonical((tree / name).parent_path(), gone) != (tree / name).parent_path();
}

}  // namespace

bool IncrementalCheckout::is_used() const {
    return entry_.record() && fs::exists(home() / source_list);
}

bool IncrementalCheckout::start(const fs::path& sources) {
    std::set<std::string, std::greater<>> outdated;
    const bool was_used = is_used();
    // A build that was killed outright may have left half-written files that look up to date.
    if (!was_used) entry_.empty();
    if (was_used) {
        const std::vector<std::string> names = split(read_file(home() / source_list), '\0');
        outdated.insert(names.begin(), names.end() - 1);
        wait_for_next_tick(home() / source_list);
    }
    entry_.drop_record();
    if (fs::exists(hidden_tree())) fs::rename(hidden_tree(), tree());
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
