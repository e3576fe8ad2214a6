#include "git/file_version.hpp"

#include "git/libgit2.hpp"
#include "git/reader.hpp"
#include "process/signals.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/temporary_folder.hpp"

namespace regress::git {
namespace {

// One call to git for all.
std::vector<std::string> hash_objects(GitPlace place, std::vector<std::string> words,
                                      const std::vector<FileVersion>& versions) {
    if (versions.empty()) return {};
    const TemporaryFolder folder;
    std::string names;
    for (std::size_t at = 0; at < versions.size(); ++at) {
        const fs::path copy = folder.path() / std::to_string(at);
        if (const auto* file = versions[at].working_file(); file != nullptr && !file->content) {
            fs::create_symlink(file->path, copy);
        } else {
            write_plainly(copy, *versions[at].content());
        }
        names += copy.filename().string() + "\n";
    }
    place.tree = folder.path();
    write_plainly(place.input = folder.path() / "names", names);
    words.insert(words.end(), {"--no-filters", "--stdin-paths"});
    return git_list(place, words, '\n', "hash files");
}

}  // namespace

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
    return shared(repository->reader().content_of(id));
}

std::size_t FileVersion::size() const {
    if (mode == FileMode::absent) return 0;
    if (const WorkingFile* file = working_file(); file != nullptr && !file->content)
        return fs::file_size(file->path);
    const auto* repository = std::get_if<Repository>(&source);
    return repository != nullptr ? repository->reader().size_of(id) : content()->size();
}

bool FileVersion::operator==(const FileVersion& other) const {
    if (mode != other.mode) return false;
    if (id.size() == other.id.size()) return id == other.id;
    return size() == other.size() && *content() == *other.content();
}

std::vector<std::string> ids_in(const Repository& repository, const std::vector<FileVersion>& versions) {
    if (repository.reader().location().id_digits == sha1_digits)
        return transformed(versions, &FileVersion::id);
    return hash_objects(repository.place(), {"hash-object"}, versions);
}

std::vector<std::string> store_in(const GitPlace& place, const std::vector<FileVersion>& versions) {
    return hash_objects(place, {"-c", "core.looseCompression=0", "hash-object", "-w"}, versions);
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
