#include "git/reverts.hpp"

#include <algorithm>
#include <set>
#include "git/git.hpp"
#include "util/strings.hpp"

namespace regress::git {

namespace {

using Lines = std::multiset<std::string>;

Lines lines_at(const Repository& repository, const std::string& commit, const std::string& file) {
    Lines lines;
    for (const std::string& line : split(repository.file_at(commit, file).value_or(""), '\n')) {
        if (!trim(line).empty()) lines.emplace(trim(line));
    }
    return lines;
}

// What a commit did to one file, without regard to where in the file.
struct FileChange {
    std::string file;
    Lines before;
    Lines after;
    bool is_gone = false;

    // The share of the added or the removed lines that occur as often again as they did before. -1 if there
    // are none.
    [[nodiscard]] double share_restored(const Lines& now, bool of_added) const {
        const Lines& more = of_added ? after : before;
        const Lines& fewer = of_added ? before : after;
        double changed = 0;
        double restored = 0;
        for (auto line = more.begin(); line != more.end(); line = more.upper_bound(*line)) {
            if (more.count(*line) <= fewer.count(*line)) continue;
            ++changed;
            const bool is_restored =
                of_added ? now.count(*line) < more.count(*line) : now.count(*line) > fewer.count(*line);
            if (is_restored) ++restored;
        }
        return changed > 0 ? restored / changed : -1;
    }
};

}  // namespace

std::vector<std::string> possible_reverts(const Repository& repository, const std::string& before,
                                          const std::string& after, const std::string& since,
                                          const std::string& until) {
    constexpr std::size_t most_files = 30;
    constexpr std::size_t most_commits = 300;
    constexpr std::size_t most_reverts = 3;
    constexpr double most_lines = 0.75;
    std::vector<std::string> files =
        git_list(repository.place(), {"diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after},
                 '\0', "list a commit's files");
    files.resize(std::min(files.size(), most_files));
    std::vector<FileChange> changes;
    std::vector<std::string> words{"rev-list", "--first-parent", "--reverse", since + ".." + until, "--"};
    for (const std::string& file : files) {
        FileChange change{file, lines_at(repository, before, file), lines_at(repository, after, file)};
        if (change.before == change.after) continue;
        changes.push_back(std::move(change));
        words.push_back(":(literal)" + file);
    }
    if (changes.empty()) return {};
    std::vector<std::string> commits =
        git_list(repository.place(), words, '\n', "list the commits that touch a culprit's files");
    commits.resize(std::min(commits.size(), most_commits));

    // A commit is a suspect if it restores one of the files, or if it rewrites the last of the change.
    std::vector<std::string> reverts;
    for (const std::string& commit : commits) {
        bool restores_a_file = false;
        for (FileChange& change : changes) {
            if (change.is_gone) continue;
            const Lines now = lines_at(repository, commit, change.file);
            const double added_gone = change.share_restored(now, true);
            const double removed_back = change.share_restored(now, false);
            change.is_gone = (added_gone < 0 ? removed_back : added_gone) >= most_lines;
            restores_a_file |= change.is_gone && (removed_back < 0 || removed_back >= most_lines);
        }
        const bool is_all_gone = std::ranges::all_of(changes, &FileChange::is_gone);
        if (restores_a_file || is_all_gone) reverts.push_back(commit);
        if (is_all_gone || reverts.size() == most_reverts) break;
    }
    return reverts;
}

}  // namespace regress::git
