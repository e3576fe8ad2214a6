#include "repo/checkout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "process/launch.hpp"
#include "process/signals.hpp"
#include "results/errors.hpp"
#include "text/strings.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

// The repository is named outright, so that git cannot wander up into another one.
std::string run_git(const fs::path& tree, const std::vector<std::string>& arguments, std::string_view what) {
    Command command{{"git", "--git-dir=.git", "--work-tree=.", "--no-optional-locks", "-c",
                     "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"},
                    tree,
                    without_git_location(inherited_environment())};
    command.words.insert(command.words.end(), arguments.begin(), arguments.end());
    std::string output;
    launch_or_fail(command,
                   {.errors_apart = true, .on_output = [&](std::string_view bytes) { output += bytes; }},
                   fmt::format("git, asked to {},", what));
    return output;
}

void write_file(const fs::path& path, std::string_view text) {
    fs::create_directories(path.parent_path());
    std::ofstream file(path);
    if (!(file << text).flush())
        throw fs::filesystem_error("cannot write", path, {errno, std::generic_category()});
}

void borrow_repository(const Repository& source, const std::string& head, const fs::path& tree) {
    const fs::path git = tree / ".git";
    fs::create_directories(git / "refs");
    write_file(git / "HEAD", head + "\n");
    write_file(git / "config", "[core]\n\trepositoryformatversion = 0\n\tbare = false\n");
    write_file(git / "objects/info/alternates", (source.common_folder() / "objects").string() + "\n");
    std::string tags;
    for (const auto& [name, id] : source.tags()) tags += fmt::format("{} {}\n", id, name);
    write_file(git / "packed-refs", tags);
    if (fs::exists(source.common_folder() / "shallow"))
        fs::copy_file(source.common_folder() / "shallow", git / "shallow");
}

bool lies_in(const fs::path& path, const fs::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

// Files and links only: sockets, devices and deleted files are passed over.
void copy_entry(const fs::path& from, const fs::path& to) {
    throw_if_interrupted();
    const fs::file_status status = fs::symlink_status(from);
    if (!fs::is_regular_file(status) && !fs::is_symlink(status)) return;
    fs::create_directories(to.parent_path());
    fs::copy(from, to, fs::copy_options::copy_symlinks);
}

}  // namespace

std::vector<std::string> check_out(const Repository& repository, const std::string& commit,
                                   const fs::path& to) {
    borrow_repository(repository, commit, to);
    run_git(to, {"read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"},
            "check out " + short_id(commit));

    std::vector<std::string> left_empty;
    for (const auto& [path, id] : repository.submodules(commit)) {
        std::optional<Repository> submodule;
        if (fs::exists(repository.root() / path / ".git")) submodule.emplace(repository.root() / path);
        if (!submodule || !submodule->find(id)) {
            left_empty.push_back(path);
            continue;
        }
        for (const std::string& inner : check_out(*submodule, id, to / path))
            left_empty.push_back(fs::path(path) / inner);
    }
    return left_empty;
}

void copy_working_tree(const Repository& repository, const fs::path& to, const fs::path& except) {
    const fs::path& root = repository.root();
    std::vector<std::string> names =
        split(run_git(root, {"ls-files", "-z", "--cached", "--others", "--exclude-standard"},
                      "list the working tree"),
              '\0');
    names.pop_back();
    // A file with a merge conflict is listed once for each version.
    names.erase(std::ranges::unique(names).begin(), names.end());

    fs::create_directories(to);
    for (const std::string& name : names) {
        const fs::path from = root / name;
        if (lies_in(from, except)) continue;
        if (fs::is_directory(fs::symlink_status(from)) && fs::exists(from / ".git")) {
            copy_working_tree(Repository(from), to / name, except);
        } else {
            copy_entry(from, to / name);
        }
    }
    if (const auto head = repository.find("HEAD")) {
        borrow_repository(repository, head->id, to);
        run_git(to, {"read-tree", "--no-recurse-submodules", "HEAD"}, "index a copy of the working tree");
    }
}

void copy_folder(const fs::path& from, const fs::path& to, const fs::path& except) {
    constexpr std::size_t most_entries = 50'000;
    constexpr std::uintmax_t most_bytes = std::uintmax_t{2} << 30U;
    std::vector<fs::directory_entry> entries;
    std::uintmax_t bytes = 0;
    for (fs::recursive_directory_iterator entry(from), end; entry != end; ++entry) {
        if (lies_in(*entry, except)) {
            entry.disable_recursion_pending();
            continue;
        }
        entries.push_back(*entry);
        if (fs::is_regular_file(entry->symlink_status())) bytes += entry->file_size();
        if (entries.size() > most_entries || bytes > most_bytes) {
            throw UsageError(fmt::format(
                "--build works on a private copy of {}, which is outside git and too large to copy "
                "(over {} files or 2 GiB); start in the project's own folder",
                from.string(), most_entries));
        }
    }
    fs::create_directories(to);
    for (const fs::directory_entry& entry : entries) {
        const fs::path copy = to / entry.path().lexically_relative(from);
        if (fs::is_directory(entry.symlink_status())) fs::create_directories(copy);
        copy_entry(entry, copy);
    }
}

Environment without_git_location(Environment environment) {
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                             "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}) {
        environment.erase(name);
    }
    return environment;
}

}  // namespace regress
