#include "git/file_version.hpp"

#include "git/libgit2.hpp"
#include "process/signals.hpp"
#include "util/files.hpp"

namespace regress::git {

FileVersion FileVersion::of_text(FileMode mode, std::string content) {
    libgit2::start();
    git_oid id{};
    git_odb_hash(&id, content.data(), content.size(), GIT_OBJECT_BLOB);
    return {mode, git_oid_tostr_s(&id), std::make_shared<const std::string>(std::move(content))};
}

FileVersion::Text FileVersion::content() const {
    const auto shared = [](std::string text) { return std::make_shared<const std::string>(std::move(text)); };
    if (mode == FileMode::absent) return shared("");
    if (const WorkingFile* file = working_file())
        return file->content ? file->content : shared(read_file(file->path));
    const auto* repository = std::get_if<Repository>(&source);
    if (repository == nullptr) return std::get<Text>(source);
    process::throw_if_interrupted();
    const git_oid oid = libgit2::oid_of(id);
    if (const auto blob = libgit2::owned(git_blob_free, git_blob_lookup, repository->handle(), &oid))
        return shared(std::string(static_cast<const char*>(git_blob_rawcontent(blob.get())),
                                  git_blob_rawsize(blob.get())));
    // A partial clone has yet to fetch it.
    return shared(run_git(repository->place(), {"cat-file", "blob", id}, "read a file"));
}

std::size_t FileVersion::size() const {
    if (mode == FileMode::absent) return 0;
    if (const WorkingFile* file = working_file(); file != nullptr && !file->content)
        return fs::file_size(file->path);
    const auto* repository = std::get_if<Repository>(&source);
    if (repository == nullptr) return content()->size();
    const git_oid oid = libgit2::oid_of(id);
    const auto objects = libgit2::owned(git_odb_free, git_repository_odb, repository->handle());
    std::size_t bytes = 0;
    git_object_t type{};
    if (objects && git_odb_read_header(&bytes, &type, objects.get(), &oid) == 0) return bytes;
    return std::stoull(run_git(repository->place(), {"cat-file", "-s", id}, "read a file"));
}

FileVersion version_at(const fs::path& file) {
    const fs::file_status status = fs::symlink_status(file);
    if (fs::is_symlink(status)) return FileVersion::of_text(FileMode::link, fs::read_symlink(file));
    if (!fs::is_regular_file(status)) return {};
    process::throw_if_interrupted();
    const bool may_run = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    const FileMode mode = may_run ? FileMode::executable : FileMode::plain;
    if (fs::file_size(file) <= most_bytes_to_diff) {
        const FileVersion read = FileVersion::of_text(mode, read_file(file));
        return {mode, read.id, FileVersion::WorkingFile{file, read.content()}};
    }
    libgit2::start();
    git_oid id{};
    if (git_odb_hashfile(&id, file.c_str(), GIT_OBJECT_BLOB) != 0)
        throw UsageError("{}: cannot read it ({}); check that you may", file.string(), libgit2::last_error());
    return {mode, git_oid_tostr_s(&id), FileVersion::WorkingFile{file}};
}

}  // namespace regress::git
