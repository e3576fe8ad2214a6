#include "git/stored_form.hpp"

#include <fmt/core.h>

#include "util/files.hpp"
#include "util/ranges.hpp"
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
        return run_git(place_, {"cat-file", "blob", id}, "read the uncommitted work");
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
    const std::map<std::string, std::string> stored_ids = stage.add(files, false);
    const std::vector<std::string> plain_ids =
        ids_in(repository, transformed(stored_ids, [&](const auto& each) { return files.at(each.first); }));
    for (auto plain_id = plain_ids.begin(); const auto& [path, id] : stored_ids) {
        FileVersion& version = files.at(path);
        if (id != *plain_id++) {
            converted[path] = version;
        } else if (version.size() <= most_bytes_to_diff) {
            version = {version.mode, id, version.content()};
        }
    }
    if (converted.empty()) return files;
    // The first index now takes these for done.
    Stage keeping(repository, commit);
    for (const auto& [path, id] : keeping.add(converted, true))
        files[path] = {files[path].mode, id, std::make_shared<const std::string>(keeping.read(id))};
    return files;
}

}  // namespace regress::git
