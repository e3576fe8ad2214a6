#include "repo/repository.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <git2.h>

#include <algorithm>
#include <span>

#include "process/signals.hpp"
#include "results/errors.hpp"
#include "text/spelling.hpp"

namespace regress {
namespace {

template <typename Object>
using Handle = std::unique_ptr<Object, void (*)(Object*)>;

void start_libgit2() {
    [[maybe_unused]] static const bool started = [] {
        git_libgit2_init();
        // We read each commit about once, and by default it would keep hundreds of megabytes at hand.
        git_libgit2_opts(GIT_OPT_ENABLE_CACHING, 0);
        git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, std::size_t{4} << 20U);
        git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, std::size_t{16} << 20U);
        return true;
    }();
}

std::string text_or_empty(const char* text) {
    return text != nullptr ? text : "";
}

std::string last_error() {
    const git_error* error = git_error_last();
    return error != nullptr ? text_or_empty(error->message) : "";
}

git_oid oid_of(const std::string& id) {
    git_oid oid{};
    git_oid_fromstr(&oid, id.c_str());
    return oid;
}

// Null if the repository lacks the commit.
Handle<git_commit> look_up(git_repository* repository, const git_oid& oid) {
    git_commit* commit = nullptr;
    git_commit_lookup(&commit, repository, &oid);
    return {commit, git_commit_free};
}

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

bool is_shallow(git_repository* repository) {
    return git_repository_is_shallow(repository) == 1;
}

}  // namespace

std::optional<std::filesystem::path> find_working_tree(const std::filesystem::path& folder) {
    std::error_code ignored;
    for (std::filesystem::path at = folder;; at = at.parent_path()) {
        if (std::filesystem::exists(at / ".git", ignored)) return at;
        if (at == at.parent_path()) return std::nullopt;
    }
}

Repository::Repository(const std::filesystem::path& root) : root_(root) {
    start_libgit2();
    git_repository* opened = nullptr;
    if (git_repository_open_ext(&opened, root.c_str(), GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr) != 0) {
        throw UsageError(fmt::format("{}: cannot open the git repository: {}; try a fresh, ordinary clone",
                                     root.string(), last_error()));
    }
    repository_.reset(opened, git_repository_free);
}

std::filesystem::path Repository::common_folder() const {
    return git_repository_commondir(repository_.get());
}

std::optional<Commit> Repository::find(const std::string& revision) const {
    git_object* named = nullptr;
    if (git_revparse_single(&named, repository_.get(), revision.c_str()) != 0) return std::nullopt;
    const Handle<git_object> named_handle(named, git_object_free);
    git_object* peeled = nullptr;
    if (git_object_peel(&peeled, named, GIT_OBJECT_COMMIT) != 0) return std::nullopt;
    const Handle<git_object> peeled_handle(peeled, git_object_free);
    return describe(look_up(repository_.get(), *git_object_id(peeled)).get());
}

Commit Repository::resolve(const std::string& revision, std::string_view place) const {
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
    throw UsageError(fmt::format(
        "{}: unknown revision '{}'; {}{}", place, revision, advice,
        is_shallow(repository_.get()) ? " (this clone is shallow: try git fetch --unshallow)" : ""));
}

std::vector<std::string> Repository::ref_names() const {
    git_strarray list{};
    if (git_reference_list(&list, repository_.get()) != 0) return {};
    const std::span entries(list.strings, list.count);
    std::vector<std::string> names(entries.begin(), entries.end());
    git_strarray_dispose(&list);
    return names;
}

std::optional<std::string> Repository::first_parent(const std::string& commit) const {
    const Handle<git_commit> child = look_up(repository_.get(), oid_of(commit));
    if (!child || git_commit_parentcount(child.get()) == 0) return std::nullopt;
    return git_oid_tostr_s(git_commit_parent_id(child.get(), 0));
}

bool Repository::descends(const std::string& commit, const std::string& ancestor) const {
    const git_oid newer = oid_of(commit);
    const git_oid older = oid_of(ancestor);
    return git_graph_descendant_of(repository_.get(), &newer, &older) == 1;
}

std::vector<std::string> Repository::first_parent_line(const std::string& good,
                                                       const std::string& bad) const {
    // By hand, because libgit2's own walk fails at the edge of a shallow clone.
    std::vector<std::string> line;
    std::optional<std::string> at = bad;
    for (; at && at != good; at = first_parent(*at)) {
        throw_if_interrupted();
        line.push_back(*at);
    }
    if (!at) {
        // The good commit may have come in through a merge.
        line.erase(
            std::ranges::partition_point(line, [&](const std::string& id) { return descends(id, good); }),
            line.end());
    }
    if (line.empty()) reject_range(good, bad);
    line.push_back(good);
    std::ranges::reverse(line);
    return line;
}

void Repository::reject_range(const std::string& good, const std::string& bad) const {
    if (good == bad)
        throw UsageError(
            fmt::format("--good and --bad are both {}; give --good an older commit", short_id(good)));
    const git_oid good_oid = oid_of(good);
    const git_oid bad_oid = oid_of(bad);
    git_oid base{};
    std::string advice = "they share no history";
    if (descends(good, bad)) {
        advice = "swap them: --good is the older commit, whichever is faster";
    } else if (git_merge_base(&base, repository_.get(), &good_oid, &bad_oid) == 0) {
        advice = fmt::format("try their merge base, --good {}", short_id(git_oid_tostr_s(&base)));
    } else if (is_shallow(repository_.get())) {
        advice = "this clone is shallow, so try git fetch --unshallow";
    }
    throw UsageError(
        fmt::format("--good {} is not an ancestor of --bad {}; {}", short_id(good), short_id(bad), advice));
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
    const Handle<git_commit> found = look_up(repository_.get(), oid_of(commit));
    git_tree* tree = nullptr;
    if (!found || git_commit_tree(&tree, found.get()) != 0) return {};
    const Handle<git_tree> tree_handle(tree, git_tree_free);
    if (git_tree_entry_byname(tree, ".gitmodules") == nullptr) return {};

    Links links;
    const auto add = [](const char* folder, const git_tree_entry* entry, void* all) {
        if (git_tree_entry_type(entry) == GIT_OBJECT_COMMIT) {
            static_cast<Links*>(all)->emplace(std::string(folder) + git_tree_entry_name(entry),
                                              git_oid_tostr_s(git_tree_entry_id(entry)));
        }
        return 0;
    };
    git_tree_walk(tree, GIT_TREEWALK_PRE, add, &links);
    return links;
}

}  // namespace regress
