#include "git/stored_form.hpp"

#include <fmt/core.h>

#include "git/libgit2.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"
#include "util/temporary_folder.hpp"

namespace regress::git {
namespace {

// An index and a store of objects beside the user's own.
class Stage {
public:
    Stage(const Repository& repository, const std::string& commit) : place_(repository.place()) {
        write_file(objects() / "info/alternates", (repository.common_folder() / "objects").string() + "\n");
        place_.index = folder_.path() / "index";
        place_.variables["GIT_OBJECT_DIRECTORY"] = objects();
        // Git leaves a file's line ends alone if the index has it with CRLF.
        run_git(place_, {"read-tree", "--no-recurse-submodules", commit}, "index the last commit");
    }

    // Gives the files' ids. Without `keeps_content` it finds out no more than those.
    std::map<std::string, std::string> add(const Edits& files, bool keeps_content) {
        std::map<std::string, std::string> ids;
        if (files.empty()) return ids;
        std::string names;
        for (const auto& [path, version] : files) names += path + '\0';
        GitPlace place = place_;
        write_file(place.input = folder_.path() / "names", names);
        std::vector<std::string> words{
            "-c",       "core.safecrlf=false", "-c", "core.looseCompression=0", "update-index", "--add",
            "--replace"};
        if (!keeps_content) words.emplace_back("--info-only");
        words.insert(words.end(), {"-z", "--stdin"});
        run_git(place, words, "read the uncommitted work");
        for (const std::string& entry :
             git_list(place_, {"ls-files", "-z", "--stage"}, '\0', "list an index")) {
            if (std::string path = entry.substr(entry.find('\t') + 1); files.contains(path))
                ids[std::move(path)] = split(entry, ' ').at(1);
        }
        return ids;
    }

    [[nodiscard]] std::string read(const std::string& id) const {
        const git_oid oid = libgit2::oid_of(id);
        const auto store = libgit2::owned(git_odb_free, git_odb_open, objects().c_str());
        if (store) {
            if (const auto blob = libgit2::owned(git_odb_object_free, git_odb_read, store.get(), &oid))
                return {static_cast<const char*>(git_odb_object_data(blob.get())),
                        git_odb_object_size(blob.get())};
        }
        throw TransientFailure("the uncommitted work could not be read: " + libgit2::last_error());
    }

private:
    [[nodiscard]] fs::path objects() const { return folder_.path() / "objects"; }

    TemporaryFolder folder_;
    GitPlace place_;
};

}  // namespace

Edits in_stored_form(Edits files, const Repository& repository, const std::string& commit) {
    if (files.empty()) return files;
    Stage stage(repository, commit);
    Edits converted;
    for (const auto& [path, id] : stage.add(files, false)) {
        FileVersion& version = files.at(path);
        if (id != version.id) {
            converted[path] = version;
        } else if (version.size() <= most_bytes_to_diff) {
            version.source = version.content();
        }
    }
    if (converted.empty()) return files;
    // The first index now takes these for done.
    Stage keeping(repository, commit);
    for (const auto& [path, id] : keeping.add(converted, true))
        files[path] = FileVersion::of_text(files[path].mode, keeping.read(id));
    return files;
}

}  // namespace regress::git
