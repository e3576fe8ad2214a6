#include "git/checkout.hpp"

#include <fmt/core.h>

#include "git/digest.hpp"
#include "git/edits.hpp"
#include "git/reader.hpp"
#include "shell/words.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

// A submodule that has since been moved or removed, or is set up in another worktree, is still kept there.
std::optional<Repository> find_among_modules(const fs::path& modules, const std::string& commit) {
    std::error_code none;
    for (fs::recursive_directory_iterator entry(modules, none), end; entry != end; ++entry) {
        if (!fs::exists(entry->path() / "HEAD", none) || !fs::exists(entry->path() / "objects", none))
            continue;
        entry.disable_recursion_pending();
        if (Repository module = Repository::bare(*entry); module.find(commit)) return module;
    }
    return std::nullopt;
}

std::optional<Repository> find_submodule(const Repository& parent, const std::string& path,
                                         const std::string& commit) {
    const fs::path folder = parent.root() / path;
    const bool is_set_up = fs::exists(folder / ".git");
    if (is_set_up) {
        if (Repository own(folder); own.find(commit)) return own;
    }
    auto kept = find_among_modules(parent.common_folder() / "modules", commit);
    if (kept || !is_set_up) return kept;
    throw TransientFailure(fmt::format("submodule {} lacks commit {}; run git -C {} fetch origin {}", path,
                                       short_id(commit), shell::quote(folder.native()), commit));
}

void add_parts(const Repository& repository, const Part& part, const Pins& pins, std::vector<Part>& parts) {
    parts.push_back(part);
    for (const auto& [path, recorded] : repository.submodules(part.commit)) {
        Part inner{fs::path(part.path) / path, recorded};
        inner.is_pinned = pins.contains(inner.path);
        if (inner.is_pinned) inner.commit = pins.at(inner.path);
        inner.repository = find_submodule(repository, path, inner.commit);
        if (inner.repository) {
            add_parts(*inner.repository, inner, pins, parts);
        } else {
            parts.push_back(inner);
        }
    }
}

// So that `git submodule update` in a build leaves a pinned submodule where it is.
void note_in_parent(const Part& part, const fs::path& top) {
    const fs::path folder = top / part.path;
    const fs::path parent = find_working_tree(folder.parent_path()).value_or(top);
    run_git({parent / ".git", parent},
            {"update-index", "--cacheinfo", "160000", part.commit, folder.lexically_relative(parent)},
            "pin submodule " + part.path);
}

// Makes a tree of the commit with the edits, among the objects of the checkout's own repository.
std::string write_edited_tree(const std::string& commit, const Edits& edits, const fs::path& tree) {
    GitPlace place{.git_folder = tree / ".git", .tree = tree, .index = tree / ".git/edited-index"};
    run_git(place, {"read-tree", "--no-recurse-submodules", commit}, "index " + short_id(commit));
    const auto is_new = [](const FileVersion& version) {
        return version.mode != FileMode::absent && std::holds_alternative<FileVersion::Text>(version.source);
    };
    std::vector<FileVersion> texts;
    for (const auto& [path, version] : edits) {
        if (is_new(version)) texts.push_back(version);
    }
    const std::vector<std::string> new_ids = store_in(place, texts);
    std::string removed;
    std::string added;
    for (auto new_id = new_ids.begin(); const auto& [path, version] : edits) {
        const bool is_absent = version.mode == FileMode::absent;
        const std::string& id = is_new(version) ? *new_id++ : version.id;
        (is_absent ? removed : added) +=
            fmt::format("{:o} {}\t{}", static_cast<unsigned>(version.mode), is_absent ? commit : id, path) +
            '\0';
    }
    write_plainly(place.input = place.git_folder / "edits", removed + added);
    run_git(place, {"update-index", "-z", "--index-info"}, "index the edits");
    std::string id(trim(run_git(place, {"write-tree", "--missing-ok"}, "make a tree of the edits")));
    fs::remove(place.input);
    fs::remove(place.index);
    return id;
}

}  // namespace

std::pair<const Part*, std::string> find_in(const std::vector<Part>& parts, const std::string& path) {
    // A submodule comes after the part that holds it.
    const Part* holder = &parts.front();
    for (const Part& part : parts) holder = path.starts_with(part.path + '/') ? &part : holder;
    return {holder, path.substr(holder->path.empty() ? 0 : holder->path.size() + 1)};
}

std::vector<Part> parts_of(const Repository& repository, const std::string& commit, const Pins& pins) {
    std::vector<Part> parts;
    add_parts(repository, {"", commit, repository}, pins, parts);
    return parts;
}

std::string content_of(const std::vector<Part>& parts) {
    Digest digest;
    for (const Part& part : parts)
        digest.add(part.path).add(part.repository ? part.repository->tree_of(part.commit) : "");
    return digest.text();
}

void check_out(const std::vector<Part>& parts, const fs::path& to, const Edits& edits) {
    std::map<const Part*, Edits> stored;
    Edits as_they_are;
    for (const auto& [path, version] : edits) {
        const auto [holder, name] = find_in(parts, path);
        const bool is_stored = holder->repository && version.working_file() == nullptr;
        (is_stored ? stored[holder][name] : as_they_are[path]) = version;
    }
    for (const Part& part : parts) {
        if (!part.repository) continue;
        const fs::path tree = part.path.empty() ? to : to / part.path;
        borrow_repository(*part.repository, part.commit, tree);
        // Through the user's repository, which knows their filters and where to fetch what it lacks.
        GitPlace place{
            .git_folder = part.repository->place().git_folder, .tree = tree, .index = tree / ".git/index"};
        std::string content = part.commit;
        if (stored.contains(&part)) {
            content = write_edited_tree(part.commit, stored.at(&part), tree);
            place.variables["GIT_ALTERNATE_OBJECT_DIRECTORIES"] =
                '"' + escape((tree / ".git/objects").native(), R"("\)") + '"';
        }
        run_git(place, {"read-tree", "--reset", "-u", "--no-recurse-submodules", content},
                "check out " + short_id(part.commit));
        if (part.is_pinned) note_in_parent(part, to);
    }
    apply_edits(as_they_are, to);
}

void borrow_repository(const Repository& source, const std::string& head, const fs::path& tree) {
    const fs::path git = tree / ".git";
    fs::create_directories(git / "refs");
    write_plainly(git / "HEAD", head + "\n");
    // Its refs are plain files, however the source keeps its own.
    write_plainly(git / "config", head.size() == sha1_digits
                                      ? "[core]\n\trepositoryformatversion = 0\n\tbare = false\n"
                                      : "[core]\n\trepositoryformatversion = 1\n\tbare = "
                                        "false\n[extensions]\n\tobjectformat = sha256\n");
    write_plainly(git / "objects/info/alternates", (source.common_folder() / "objects").string() + "\n");
    std::string tags;
    for (const auto& [name, id] : source.reader().tags()) tags += fmt::format("{} {}\n", id, name);
    write_plainly(git / "packed-refs", tags);
    if (fs::exists(source.common_folder() / "shallow"))
        fs::copy_file(source.common_folder() / "shallow", git / "shallow");
}

}  // namespace regress::git
