#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "git/reader.hpp"
#include "process/launch.hpp"
#include "shell/words.hpp"
#include "util/errors.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

class ProgramReader final : public Reader {
public:
    explicit ProgramReader(Location location) : location_(std::move(location)) {}

    [[nodiscard]] const Location& location() const override { return location_; }

    [[nodiscard]] std::optional<Commit> find(const std::string& revision) const override {
        if (const auto known = commits_.find(revision); known != commits_.end()) return known->second;
        if (revision.empty() || revision.starts_with('-') || revision.starts_with('^')) return std::nullopt;
        const std::string id = commit_named(revision);
        if (id.empty()) return std::nullopt;
        const std::vector<std::string> fields =
            split(run_git(location_.place,
                          {"rev-list", "--max-count=1", "--encoding=UTF-8", "--date=short",
                           "--format=%x00%s%x00%an <%ae>%x00%ad%x00", id, "--"},
                          "read a commit"),
                  '\0');
        return commits_[id] = {
                   .id = id, .subject = fields.at(1), .author = fields.at(2), .date = fields.at(3)};
    }

    // Whoever asks for one commit mostly goes on to its ancestors, so each call to git reads more of them.
    [[nodiscard]] std::optional<CommitHeader> header_of(const std::string& commit) const override {
        constexpr std::size_t most_at_once = 4096;
        if (!headers_.contains(commit) && commit.size() == location_.id_digits) {
            const std::size_t count = std::min(16 + headers_.size(), most_at_once);
            for (const std::string& entry : git_list(without_fetching(),
                                                     {"rev-list", "--ignore-missing", "--header",
                                                      fmt::format("--max-count={}", count), commit, "--"},
                                                     '\0', "read commits"))
                headers_.try_emplace(entry.substr(0, location_.id_digits), parse_header(entry));
        }
        const auto known = headers_.find(commit);
        return known != headers_.end() ? std::optional(known->second) : std::nullopt;
    }

    [[nodiscard]] std::map<std::string, std::string> tags() const override {
        std::map<std::string, std::string> tags;
        for (const std::string& line :
             git_list(location_.place, {"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"},
                      '\n', "list the tags"))
            tags.emplace(line.substr(location_.id_digits + 1), line.substr(0, location_.id_digits));
        return tags;
    }

    [[nodiscard]] std::optional<std::string> blob_at(const std::string& commit,
                                                     const fs::path& path) const override {
        if (path.empty() || path.is_absolute() || *path.begin() == ".." || !header_of(commit))
            return std::nullopt;
        const auto blobs = entries({"--literal-pathspecs", "ls-tree", "-z", commit, "--", path}, "blob");
        return blobs.contains(path) ? std::optional(blobs.at(path)) : std::nullopt;
    }

    [[nodiscard]] std::string content_of(const std::string& blob) const override {
        return run_git(location_.place, {"cat-file", "blob", blob}, "read a file");
    }

    [[nodiscard]] std::size_t size_of(const std::string& blob) const override {
        return std::stoull(run_git(location_.place, {"cat-file", "-s", blob}, "read a file"));
    }

    [[nodiscard]] std::map<std::string, std::string> submodules(const std::string& commit) const override {
        if (!blob_at(commit, ".gitmodules")) return {};
        return entries({"ls-tree", "-z", "-r", "-d", commit}, "commit");
    }

private:
    // A partial clone would ask its remote for any commit that it lacks.
    [[nodiscard]] GitPlace without_fetching() const {
        GitPlace place = location_.place;
        place.variables["GIT_NO_LAZY_FETCH"] = "1";
        return place;
    }

    // Empty if there is none.
    [[nodiscard]] std::string commit_named(const std::string& revision) const {
        GitPlace place = without_fetching();
        // It ends with 1 for an unknown name, and with 128 for a reflog that is too short or a missing
        // upstream.
        place.accepted_exits = {1};
        if (revision.find("@{") != std::string::npos) place.accepted_exits.insert(128);
        const auto object_named = [&](const std::string& name) {
            return std::string(
                trim(run_git(place, {"rev-parse", "--verify", "--quiet", name}, "find a revision")));
        };
        // After :/ all is text to search for. A range prints its ends before it fails.
        const std::string name = revision.starts_with(":/") ? object_named(revision) : revision;
        const std::string id = name.empty() ? "" : object_named(name + "^{commit}");
        return id.size() == location_.id_digits ? id : "";
    }

    // The ids of those of one type that `git ls-tree` lists, by their paths.
    [[nodiscard]] std::map<std::string, std::string> entries(const std::vector<std::string>& words,
                                                             std::string_view type) const {
        std::map<std::string, std::string> ids;
        for (const std::string& entry : git_list(location_.place, words, '\0', "list a commit's files")) {
            const std::size_t tab = entry.find('\t');
            const std::vector<std::string> fields = split(entry.substr(0, tab), ' ');
            if (fields.at(1) == type) ids.emplace(entry.substr(tab + 1), fields.at(2));
        }
        return ids;
    }

    Location location_;
    // By their ids, under which nothing ever changes.
    mutable std::map<std::string, Commit> commits_;
    mutable std::map<std::string, CommitHeader> headers_;
};

bool is_another_users(const fs::path& root) {
    return std::ranges::any_of(std::array{root, root / ".git"}, [](const fs::path& path) {
        struct stat status{};
        return stat(path.c_str(), &status) == 0 && status.st_uid != geteuid();
    });
}

}  // namespace

CommitHeader parse_header(std::string_view lines) {
    CommitHeader header;
    for (const std::string& line : split(lines.substr(0, lines.find("\n\n")), '\n')) {
        const std::size_t value = line.find(' ') + 1;
        if (line.starts_with("tree ")) header.tree = line.substr(value);
        if (line.starts_with("parent ")) header.parents.push_back(line.substr(value));
        if (line.starts_with("committer ")) {
            header.time = std::strtoll(line.substr(line.rfind('>') + 1).c_str(), nullptr, 10);
            break;
        }
    }
    return header;
}

Location locate(const fs::path& root, Form form) {
    // Git checks the owner only of a repository that it has to look for. It must not look above this one.
    process::Command command{
        {"git", "rev-parse", "--show-object-format", "--absolute-git-dir", "--git-common-dir"},
        root,
        without_git_location(inherited_environment())};
    const fs::path above = fs::weakly_canonical(root).parent_path();
    command.environment["GIT_CEILING_DIRECTORIES"] = above;
    if (form == Form::bare) {
        command.environment["GIT_DIR"] = root;
        command.environment["GIT_WORK_TREE"] = root;  // that of its config may be gone
    }
    std::string output;
    const process::Outcome outcome = process::launch(
        command, {.own_watchdog = true, .errors_apart = true, .on_output = process::collect_into(output)});
    const std::vector<std::string> lines = split(output, '\n');
    if (outcome.problem.empty() && lines.size() == 4) {
        constexpr std::size_t sha256_digits = 64;
        return {{lines[1], root},
                fs::weakly_canonical(root / lines[2]),
                lines[0] == "sha256" ? sha256_digits : sha1_digits};
    }
    if (is_another_users(root))
        throw UsageError(
            "{}: this repository belongs to another user; if you trust it, run git config --global --add "
            "safe.directory {}",
            root.string(), shell::quote(root.string()));
    std::string reason = outcome.last_lines.empty() ? "git " + outcome.problem : outcome.last_lines;
    Regex(R"(\s+)").replace_all(reason, " ");
    throw UsageError(
        "{}: cannot open the git repository ({}); put a git that can read it first on PATH, or try a fresh "
        "clone",
        root.string(), trim(reason));
}

std::unique_ptr<Reader> program_reader(Location location) {
    return std::make_unique<ProgramReader>(std::move(location));
}

}  // namespace regress::git
