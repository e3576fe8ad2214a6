#include "git/repository.hpp"

#include <fmt/core.h>

#include "git/reader.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

// Git also knows more ways of being told to trust another user's repository.
std::shared_ptr<const Reader> open_reader(const fs::path& root, Form form) {
    std::unique_ptr<Reader> reader = library_reader(root, form);
    return reader ? std::move(reader) : program_reader(locate(root, form));
}

bool is_ambiguous(const GitPlace& place, const std::string& name) {
    static const Regex digits(R"(\A[[:xdigit:]]{4,}\z)");
    return digits.is_in(name) &&
           git_list(place, {"rev-parse", "--disambiguate=" + name}, '\n', "find a revision").size() > 1;
}

}  // namespace

std::optional<fs::path> find_working_tree(const fs::path& folder) {
    std::error_code ignored;
    for (fs::path at = folder;; at = at.parent_path()) {
        if (fs::exists(at / ".git", ignored)) return at;
        if (at == at.parent_path()) return std::nullopt;
    }
}

Repository::Repository(const fs::path& root) : reader_(open_reader(root, Form::with_working_tree)) {}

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
    return Repository(open_reader(git_folder, Form::bare));
}

const fs::path& Repository::root() const {
    return reader_->location().place.tree;
}

GitPlace Repository::place() const {
    return reader_->location().place;
}

fs::path Repository::common_folder() const {
    return reader_->location().common_folder;
}

std::optional<Commit> Repository::find(const std::string& revision) const {
    return reader_->find(revision);
}

Commit Repository::resolve(const std::string& revision, const Place& place) const {
    if (auto commit = find(revision)) return *commit;
    const std::string base = revision.substr(0, revision.find_first_of("~^"));
    const GitPlace& place_of_git = reader_->location().place;
    std::string advice;
    std::vector<std::string> names =
        git_list(place_of_git, {"for-each-ref", "--format=%(refname:lstrip=2)"}, '\n', "list the refs");
    if (is_ambiguous(place_of_git, base)) {
        advice = "several objects start with those digits, so give more";
    } else if (!find("HEAD") && names.empty()) {
        advice = "the repository has no commits yet";
    } else if (base != revision && find(base)) {
        advice = fmt::format("'{}' has no such ancestor", base);
    } else {
        names.insert(names.begin(), "HEAD");
        advice = suggest(base, names);
    }
    throw OptionError(place, "unknown revision '{}'; {}{}", revision, advice,
                      is_shallow() ? " (this clone is shallow: try git fetch --unshallow)" : "");
}

bool Repository::is_shallow() const {
    return fs::exists(common_folder() / "shallow");
}

std::string Repository::tree_of(const std::string& commit) const {
    return reader_->header_of(commit).value_or(CommitHeader()).tree;
}

std::optional<std::string> Repository::file_at(const std::string& commit, const fs::path& path) const {
    const std::optional<std::string> blob = reader_->blob_at(commit, path);
    return blob ? std::optional(reader_->content_of(*blob)) : std::nullopt;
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
    return reader_->header_of(commit).value_or(CommitHeader()).time;
}

std::map<std::string, std::string> Repository::submodules(const std::string& commit) const {
    return reader_->submodules(commit);
}

}  // namespace regress::git
