#include "git/repository.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include "git/libgit2.hpp"
#include "shell/words.hpp"
#include "util/folders.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

using namespace libgit2;

Commit describe(git_commit* commit) {
    const git_signature* author = git_commit_author(commit);
    const std::time_t local_time = author->when.time + std::time_t{60} * author->when.offset;
    std::tm date{};
    gmtime_r(&local_time, &date);
    return {.id = git_oid_tostr_s(git_commit_id(commit)),
            .subject = text_or_empty(git_commit_summary(commit)),
            .author = fmt::format("{} <{}>", text_or_empty(author->name), text_or_empty(author->email)),
            .date = fmt::format("{:%Y-%m-%d}", date)};
}

std::string_view advice_on(const std::string& reason) {
    const auto says = [&](const char* word) { return reason.find(word) != std::string::npos; };
    if (says("objectformat") || says("object format"))
        return "SHA-256 repositories cannot be read, so work in a SHA-1 copy";
    if (says("refstorage")) return "clone it with --ref-format=files";
    return "try a fresh, ordinary clone";
}

bool is_another_users(const fs::path& root) {
    return std::ranges::any_of(std::array{root, root / ".git"}, [](const fs::path& path) {
        struct stat status{};
        return stat(path.c_str(), &status) == 0 && status.st_uid != geteuid();
    });
}

// For spellings that libgit2 lacks, such as @~1 and @{push}. Empty if git does not know it either.
std::string id_by_git(const GitPlace& place, const std::string& revision) {
    if (revision.find_first_of("@:{") == std::string::npos || revision.starts_with('-')) return "";
    try {
        return std::string(
            trim(run_git(place, {"rev-parse", "--verify", "--quiet", revision}, "find a revision")));
    } catch (const TransientFailure&) {
        return "";
    }
}

Handle<git_tree> tree_in(git_repository* repository, const std::string& commit) {
    const Handle<git_commit> found = look_up(repository, oid_of(commit));
    return found ? owned(git_tree_free, git_commit_tree, found.get())
                 : Handle<git_tree>(nullptr, git_tree_free);
}

}  // namespace

std::optional<fs::path> find_working_tree(const fs::path& folder) {
    std::error_code ignored;
    for (fs::path at = folder;; at = at.parent_path()) {
        if (fs::exists(at / ".git", ignored)) return at;
        if (at == at.parent_path()) return std::nullopt;
    }
}

Repository::Repository(const fs::path& root) : Repository(root, GIT_REPOSITORY_OPEN_NO_SEARCH) {}

Repository Repository::holding(const fs::path& folder, const Place& place) {
    const auto root = find_working_tree(folder);
    if (!root) throw OptionError(place, "{} is not in a git repository; start in one", folder.string());
    return Repository(*root);
}

std::optional<Repository> Repository::around(const fs::path& folder) {
    try {
        const auto root = find_working_tree(folder);
        return root ? std::optional(Repository(*root)) : std::nullopt;
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

Repository Repository::bare(const fs::path& git_folder) {
    return {git_folder, GIT_REPOSITORY_OPEN_NO_SEARCH | GIT_REPOSITORY_OPEN_BARE};
}

Repository::Repository(const fs::path& root, unsigned flags) : root_(root) {
    libgit2::start();
    git_repository* opened = nullptr;
    int status = git_repository_open_ext(&opened, root.c_str(), flags, nullptr);
    if (status != 0 && is_another_users(root)) {
        // libgit2 knows only some of the ways in which git is told to trust another user's repository.
        if (!is_trusted_by_git(root))
            throw UsageError(
                "{}: this repository belongs to another user; if you trust it, run git config --global --add "
                "safe.directory {}",
                root.string(), shell::quote(root.string()));
        git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
        status = git_repository_open_ext(&opened, root.c_str(), flags, nullptr);
        git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 1);
    }
    if (status != 0) {
        const std::string reason = last_error();
        throw UsageError("{}: cannot open the git repository: {}; {}", root.string(), reason,
                         advice_on(reason));
    }
    repository_.reset(opened, git_repository_free);
}

GitPlace Repository::place() const {
    return {git_repository_path(repository_.get()), root_};
}

fs::path Repository::common_folder() const {
    return git_repository_commondir(repository_.get());
}

std::optional<Commit> Repository::find(const std::string& revision) const {
    const auto named = owned(git_object_free, git_revparse_single, repository_.get(), revision.c_str());
    if (!named) {
        const std::string id = id_by_git(place(), revision);
        return id.empty() ? std::nullopt : find(id);
    }
    const auto peeled = owned(git_object_free, git_object_peel, named.get(), GIT_OBJECT_COMMIT);
    if (!peeled) return std::nullopt;
    return describe(look_up(repository_.get(), *git_object_id(peeled.get())).get());
}

Commit Repository::resolve(const std::string& revision, const Place& place) const {
    if (auto commit = find(revision)) return *commit;
    const bool ambiguous = last_error().find("ambiguous") != std::string::npos;
    const std::string base = revision.substr(0, revision.find_first_of("~^"));
    std::string advice;
    if (ambiguous) {
        advice = "several objects start with those digits, so give more";
    } else if (!find("HEAD") && ref_names().empty()) {
        advice = "the repository has no commits yet";
    } else if (base != revision && find(base)) {
        advice = fmt::format("'{}' has no such ancestor", base);
    } else {
        std::vector<std::string> names{"HEAD"};
        for (const std::string& ref : ref_names())
            names.push_back(ref.substr(ref.find('/', ref.find('/') + 1) + 1));
        advice = suggest(base, names);
    }
    throw OptionError(place, "unknown revision '{}'; {}{}", revision, advice,
                      is_shallow() ? " (this clone is shallow: try git fetch --unshallow)" : "");
}

std::vector<std::string> Repository::ref_names() const {
    git_strarray list{};
    if (git_reference_list(&list, repository_.get()) != 0) return {};
    const std::span entries(list.strings, list.count);
    std::vector<std::string> names(entries.begin(), entries.end());
    git_strarray_dispose(&list);
    return names;
}

bool Repository::is_shallow() const {
    return fs::exists(common_folder() / "shallow");
}

std::string Repository::tree_of(const std::string& commit) const {
    const Handle<git_commit> found = look_up(repository_.get(), oid_of(commit));
    return found ? git_oid_tostr_s(git_commit_tree_id(found.get())) : "";
}

bool Repository::has_tree(const std::string& commit) const {
    return tree_in(repository_.get(), commit) != nullptr;
}

std::optional<std::string> Repository::file_at(const std::string& commit, const fs::path& path) const {
    if (const Handle<git_tree> tree = tree_in(repository_.get(), commit)) {
        const auto entry = owned(git_tree_entry_free, git_tree_entry_bypath, tree.get(), path.c_str());
        if (!entry || git_tree_entry_type(entry.get()) != GIT_OBJECT_BLOB) return std::nullopt;
        if (const auto blob =
                owned(git_blob_free, git_blob_lookup, repository_.get(), git_tree_entry_id(entry.get())))
            return std::string(static_cast<const char*>(git_blob_rawcontent(blob.get())),
                               git_blob_rawsize(blob.get()));
    }
    // A partial clone has yet to fetch it.
    try {
        return run_git(place(), {"cat-file", "blob", commit + ":" + path.string()}, "read a file");
    } catch (const TransientFailure&) {
        return std::nullopt;
    }
}

std::vector<std::string> Repository::uncommitted_files() const {
    std::vector<std::string> files = git_list(place(),
                                              {"status", "--porcelain", "-z", "--no-renames",
                                               "--untracked-files=no", "--ignore-submodules=untracked"},
                                              '\0', "look for changes");
    for (std::string& file : files) file.erase(0, std::string_view("XY ").size());
    std::erase_if(files,
                  [](const std::string& file) { return file.starts_with(std::string(own_folder) + "/"); });
    return files;
}

std::int64_t Repository::time_of(const std::string& commit) const {
    const Handle<git_commit> found = look_up(repository_.get(), oid_of(commit));
    return found ? git_commit_time(found.get()) : 0;
}

std::map<std::string, std::string> Repository::tags() const {
    using Tags = std::map<std::string, std::string>;
    Tags tags;
    const auto add = [](const char* name, git_oid* target, void* found) {
        static_cast<Tags*>(found)->emplace(name, git_oid_tostr_s(target));
        return 0;
    };
    git_tag_foreach(repository_.get(), add, &tags);
    return tags;
}

std::map<std::string, std::string> Repository::submodules(const std::string& commit) const {
    using Links = std::map<std::string, std::string>;
    const Handle<git_tree> tree = tree_in(repository_.get(), commit);
    if (!tree || git_tree_entry_byname(tree.get(), ".gitmodules") == nullptr) return {};

    Links links;
    const auto add = [](const char* folder, const git_tree_entry* entry, void* all) {
        if (git_tree_entry_type(entry) == GIT_OBJECT_COMMIT) {
            static_cast<Links*>(all)->emplace(std::string(folder) + git_tree_entry_name(entry),
                                              git_oid_tostr_s(git_tree_entry_id(entry)));
        }
        return 0;
    };
    git_tree_walk(tree.get(), GIT_TREEWALK_PRE, add, &links);
    return links;
}

}  // namespace regress::git
