#include "elsewhere/listing.hpp"

#include <algorithm>
#include <set>

#include "elsewhere/git_files.hpp"
#include "git/digest.hpp"
#include "git/working_tree.hpp"
#include "settings/options.hpp"
#include "store/cache.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"

namespace regress::elsewhere {
namespace {

ListedFile plain_file(const struct stat& status, std::string id) {
    return {status.st_mode & (S_IFMT | ACCESSPERMS),
            status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec, std::move(id)};
}

}  // namespace

std::string id_of_content(const fs::path& file) {
    return git::Digest().add_content(file).text();
}

void Listing::add(const fs::path& path) {
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) return;
    if (S_ISDIR(status.st_mode)) add_folder(path);
    if (S_ISLNK(status.st_mode)) files_[path] = {S_IFLNK, 0, fs::read_symlink(path)};
    if (S_ISREG(status.st_mode)) files_[path] = plain_file(status, id_of_content(path));
}

void Listing::add_whole(const fs::path& path, bool is_named_by_content) {
    struct stat status{};
    if (files_.contains(path) && !S_ISDIR(files_[path].mode) && !S_ISLNK(files_[path].mode)) return;
    if (stat(path.c_str(), &status) != 0) return;
    if (S_ISDIR(status.st_mode)) {
        add_folder(path);
        for (const fs::path& inside : fs::directory_iterator(path)) add_whole(inside, is_named_by_content);
    } else if (S_ISREG(status.st_mode) && is_named_by_content) {
        files_[path] = {S_IFREG | S_IRUSR | S_IWUSR, 0, fmt::format("{}{}", by_name, status.st_size)};
    } else if (S_ISREG(status.st_mode)) {
        files_[path] = plain_file(status, id_of_content(fs::canonical(path)));
    }
}

void Listing::add_text(const fs::path& path, std::string text) {
    files_[path] = {S_IFREG | S_IRUSR | S_IWUSR, 0, git::Digest().add(text).text()};
    texts_[path] = std::move(text);
}

bool Listing::is_as_listed(const std::string& path) const {
    const ListedFile& file = files_.at(path);
    return file.id.starts_with(by_name) || id_of_content(fs::canonical(path)) == file.id;
}

const std::string* Listing::text_of(const std::string& path) const {
    return texts_.contains(path) ? &texts_.at(path) : nullptr;
}

Listing list_project(const Cargo& cargo, const fs::path& far_top) {
    if (const std::string home = own_variable("HOME");
        !home.empty() && lies_in(fs::weakly_canonical(home), cargo.root))
        throw OptionError(
            option::via,
            " would send all of {}, with your keys and settings; start in the project's own folder",
            cargo.root.string());
    Listing listing(far_top);
    std::set<fs::path> folders{cargo.root};
    const git::WorkingTree tree(cargo.root, store::cache_folder());
    for (const fs::path& path : tree.paths()) {
        listing.add(path);
        for (fs::path above = path.parent_path(); lies_in(above, cargo.root) && folders.insert(above).second;)
            above = above.parent_path();
    }
    for (const fs::path& folder : folders) {
        if (fs::exists(folder / ".git")) add_repository(folder, listing);
    }
    listing.add(cargo.root);
    for (const fs::path& path : cargo.bare) listing.add(path);
    for (const fs::path& extra : cargo.extras) listing.add_whole(extra);
    return listing;
}

void require_as_at_first(const Listing& listing) {
    std::map<std::string, std::pair<mode_t, std::string>> now;
    for (const auto& [path, file] : listing.files()) {
        const auto is_it = [&path = path](const char* output) {
            std::error_code none;
            return fs::equivalent(path, output, none);
        };
        // git's own files change with any look at it, and ours with what we print.
        const bool is_of_git = path.find("/.git/") != std::string::npos && !path.ends_with("/HEAD");
        if (!S_ISDIR(file.mode) && !is_of_git && listing.text_of(path) == nullptr &&
            !is_it("/proc/self/fd/1") && !is_it("/proc/self/fd/2"))
            now[path] = {file.mode, file.id};
    }
    static const auto first = now;
    const auto [then, other] = std::ranges::mismatch(first, now);
    if (then == first.end() && other == now.end()) return;
    throw UsageError(
        "{} has changed since the job began, and the project has to be sent again; run the job anew, and "
        "leave the working tree as it is meanwhile, or let git ignore that file",
        other == now.end() || (then != first.end() && then->first < other->first) ? then->first
                                                                                  : other->first);
}

}  // namespace regress::elsewhere
