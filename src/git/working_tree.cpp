#include "git/working_tree.hpp"

#include <algorithm>

#include "git/checkout.hpp"
#include "git/digest.hpp"
#include "process/signals.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"

namespace regress::git {

WorkingTree::WorkingTree(fs::path root, const fs::path& except) : root_(std::move(root)) {
    if (find_working_tree(root_)) {
        list_repository(Repository(root_), except);
    } else {
        list_folder(except);
    }
    std::ranges::sort(paths_);
}

void WorkingTree::list_repository(const Repository& repository, const fs::path& except) {
    repositories_.push_back(repository);
    std::vector<std::string> names =
        git_list(repository.place(), {"ls-files", "-z", "--cached", "--others", "--exclude-standard"}, '\0',
                 "list the working tree");
    // A file with a merge conflict is listed once for each version.
    names.erase(std::ranges::unique(names).begin(), names.end());
    for (const std::string& name : names) {
        const fs::path path = repository.root() / name;
        if (lies_in(path, except)) continue;
        if (fs::is_directory(fs::symlink_status(path))) {
            if (fs::exists(path / ".git")) list_repository(Repository(path), except);
        } else {
            paths_.push_back(path);
        }
    }
}

void WorkingTree::list_folder(const fs::path& except) {
    constexpr std::size_t most_entries = 50'000;
    constexpr std::uintmax_t most_bytes = std::uintmax_t{2} << 30U;
    std::uintmax_t bytes = 0;
    for (fs::recursive_directory_iterator entry(root_), end; entry != end; ++entry) {
        if (lies_in(*entry, except)) {
            entry.disable_recursion_pending();
            continue;
        }
        paths_.push_back(*entry);
        if (fs::is_regular_file(entry->symlink_status())) bytes += entry->file_size();
        if (paths_.size() > most_entries || bytes > most_bytes) {
            throw OptionError(Place::of_option("build"),
                              " works on a private copy of {}, which is outside git and too large to copy "
                              "(over {} files or 2 GiB); start in the project's own folder",
                              root_.string(), most_entries);
        }
    }
}

bool WorkingTree::is_as_committed() const {
    return std::ranges::all_of(repositories_, [](const Repository& repository) {
        // Git does not look at files that are outside a sparse checkout, or assumed unchanged.
        const auto is_watched = [](const std::string& line) { return line.starts_with('H'); };
        return std::ranges::all_of(
                   git_list(repository.place(), {"ls-files", "-z", "-v"}, '\0', "list the index"),
                   is_watched) &&
               run_git(repository.place(),
                       {"status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"},
                       "look for changes")
                   .empty();
    });
}

std::string WorkingTree::content() const {
    const auto head = repositories_.empty() ? std::nullopt : repositories_.front().find("HEAD");
    if (head && is_as_committed()) {
        const std::vector<Part> parts = parts_of(repositories_.front(), head->id);
        const auto filled =
            std::ranges::count_if(parts, [](const Part& part) { return part.repository.has_value(); });
        if (filled == std::ssize(repositories_)) return content_of(parts);
    }
    return content_in(root_);
}

std::string WorkingTree::content_in(const fs::path& folder) const {
    Digest digest;
    for (const fs::path& path : paths_) {
        if (!lies_in(path, folder)) continue;
        digest.add(path.lexically_relative(root_).native());
        if (!fs::is_directory(fs::symlink_status(path))) digest.add_content(path);
    }
    return digest.text();
}

std::vector<fs::path> WorkingTree::own_files() const {
    std::set<fs::path> named;
    for (const Repository& repository : repositories_) {
        for (const std::string& line : git_list(
                 repository.place(), {"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"},
                 '\0', "look for changes"))
            named.insert(repository.root() / line.substr(3));
    }
    std::vector<fs::path> own = paths_;
    std::erase_if(own, [&](const fs::path& path) {
        return fs::is_directory(fs::symlink_status(path)) ||
               (!repositories_.empty() && !named.contains(path));
    });
    return own;
}

void WorkingTree::copy_to(const fs::path& to) const {
    fs::create_directories(to);
    for (const fs::path& path : paths_) {
        process::throw_if_interrupted();
        const fs::path copy = to / path.lexically_relative(root_);
        const fs::file_status status = fs::symlink_status(path);
        if (fs::is_directory(status)) fs::create_directories(copy);
        // Sockets, devices and deleted files are passed over.
        if (!fs::is_regular_file(status) && !fs::is_symlink(status)) continue;
        fs::create_directories(copy.parent_path());
        fs::copy(path, copy, fs::copy_options::copy_symlinks);
        if (fs::is_regular_file(status)) fs::last_write_time(copy, fs::last_write_time(path));
    }
    for (const Repository& repository : repositories_) {
        const auto head = repository.find("HEAD");
        if (!head) continue;
        const fs::path tree = to / repository.root().lexically_relative(root_);
        borrow_repository(repository, head->id, tree);
        run_git({tree / ".git", tree}, {"read-tree", "--no-recurse-submodules", "HEAD"},
                "index a copy of the working tree");
    }
}

}  // namespace regress::git
