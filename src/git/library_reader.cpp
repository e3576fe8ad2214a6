#include <fmt/chrono.h>
#include <fmt/core.h>

#include "git/libgit2.hpp"
#include "git/reader.hpp"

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

// What a partial clone lacks is left to the program, which knows where to fetch it.
class LibraryReader final : public Reader {
public:
    LibraryReader(Handle<git_repository> repository, const fs::path& root)
        : repository_(std::move(repository)),
          program_(program_reader({{git_repository_path(repository_.get()), root},
                                   git_repository_commondir(repository_.get())})) {}

    [[nodiscard]] const Location& location() const override { return program_->location(); }

    [[nodiscard]] std::optional<Commit> find(const std::string& revision) const override {
        const auto named = owned(git_object_free, git_revparse_single, repository_.get(), revision.c_str());
        // libgit2 lacks some spellings, such as @~1 and @{push}.
        if (!named)
            return revision.find_first_of("@:{") != std::string::npos ? program_->find(revision)
                                                                      : std::nullopt;
        const auto peeled = owned(git_object_free, git_object_peel, named.get(), GIT_OBJECT_COMMIT);
        if (!peeled) return std::nullopt;
        return describe(look_up(git_oid_tostr_s(git_object_id(peeled.get()))).get());
    }

    // From 1.7 on, libgit2's own list hides the parents that a shallow clone lacks.
    [[nodiscard]] std::optional<CommitHeader> header_of(const std::string& commit) const override {
        const Handle<git_commit> found = look_up(commit);
        return found ? std::optional(parse_header(git_commit_raw_header(found.get()))) : std::nullopt;
    }

    [[nodiscard]] std::map<std::string, std::string> tags() const override {
        using Tags = std::map<std::string, std::string>;
        Tags tags;
        const auto add = [](const char* name, git_oid* target, void* found) {
            static_cast<Tags*>(found)->emplace(name, git_oid_tostr_s(target));
            return 0;
        };
        git_tag_foreach(repository_.get(), add, &tags);
        return tags;
    }

    [[nodiscard]] std::optional<std::string> blob_at(const std::string& commit,
                                                     const fs::path& path) const override {
        const Handle<git_tree> tree = tree_in(commit);
        if (!tree) return program_->blob_at(commit, path);
        const auto entry = owned(git_tree_entry_free, git_tree_entry_bypath, tree.get(), path.c_str());
        if (!entry || git_tree_entry_type(entry.get()) != GIT_OBJECT_BLOB) return std::nullopt;
        return git_oid_tostr_s(git_tree_entry_id(entry.get()));
    }

    [[nodiscard]] std::string content_of(const std::string& blob) const override {
        const git_oid oid = oid_of(blob);
        const auto found = owned(git_blob_free, git_blob_lookup, repository_.get(), &oid);
        if (!found) return program_->content_of(blob);
        return {static_cast<const char*>(git_blob_rawcontent(found.get())), git_blob_rawsize(found.get())};
    }

    [[nodiscard]] std::size_t size_of(const std::string& blob) const override {
        const git_oid oid = oid_of(blob);
        const auto objects = owned(git_odb_free, git_repository_odb, repository_.get());
        std::size_t bytes = 0;
        git_object_t type{};
        if (objects && git_odb_read_header(&bytes, &type, objects.get(), &oid) == 0) return bytes;
        return program_->size_of(blob);
    }

    [[nodiscard]] std::map<std::string, std::string> submodules(const std::string& commit) const override {
        using Links = std::map<std::string, std::string>;
        const Handle<git_tree> tree = tree_in(commit);
        if (!tree) return program_->submodules(commit);
        if (git_tree_entry_byname(tree.get(), ".gitmodules") == nullptr) return {};

        Links links;
        const auto add = [](const char* folder, const git_tree_entry* entry, void* all) {
            if (git_tree_entry_type(entry) == GIT_OBJECT_COMMIT) {
                static_cast<Links*>(all)->emplace(std::string(folder) + git_tree_entry_name(entry),
                                                  git_oid_tostr_s(git_tree_entry_id(entry)));
            }
            return 0;
        };
        return git_tree_walk(tree.get(), GIT_TREEWALK_PRE, add, &links) == 0 ? links
                                                                             : program_->submodules(commit);
    }

private:
    // Each is null if the repository lacks it.
    [[nodiscard]] Handle<git_commit> look_up(const std::string& commit) const {
        const git_oid oid = oid_of(commit);
        return owned(git_commit_free, git_commit_lookup, repository_.get(), &oid);
    }

    [[nodiscard]] Handle<git_tree> tree_in(const std::string& commit) const {
        const Handle<git_commit> found = look_up(commit);
        return found ? owned(git_tree_free, git_commit_tree, found.get())
                     : Handle<git_tree>(nullptr, git_tree_free);
    }

    Handle<git_repository> repository_;
    std::unique_ptr<Reader> program_;
};

}  // namespace

std::unique_ptr<Reader> library_reader(const fs::path& root, Form form) {
    libgit2::start();
    const unsigned flags =
        GIT_REPOSITORY_OPEN_NO_SEARCH | (form == Form::bare ? GIT_REPOSITORY_OPEN_BARE : 0);
    auto opened = owned(git_repository_free, git_repository_open_ext, root.c_str(), flags, nullptr);
    return opened ? std::make_unique<LibraryReader>(std::move(opened), root) : nullptr;
}

}  // namespace regress::git
