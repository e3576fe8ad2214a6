#include "workflows/ci/only_commit.hpp"

#include <algorithm>
#include "git/git.hpp"
#include "git/repository.hpp"
#include "plan/side_changes.hpp"
#include "workflows/bisect/check.hpp"

namespace regress::ci {

namespace {

// A pull request is often checked out as a merge with its target, which is no second suspect.
std::optional<Commit> only_commit(const git::Repository& repository, const Base& base) {
    const auto list = [&](const char* kind) {
        return git::git_list(repository.place(),
                             {"rev-list", "--max-count=2", kind, base.commit.id + "..." + base.head.id}, '\n',
                             "list the branch");
    };
    const std::vector<std::string> commits = list("--no-merges");
    const std::vector<std::string> merges = list("--merges");
    if (commits.size() != 1 || (!merges.empty() && merges != std::vector{base.head.id})) return std::nullopt;
    // The search would go on inside a submodule.
    if (repository.submodules(base.commit.id) != repository.submodules(base.head.id)) return std::nullopt;
    return repository.find(commits.front());
}

Candidate candidate_for(const Commit& commit) {
    return {commit.id, short_id(commit.id), commit};
}

std::vector<std::string> options_to_check(const Base& base, const std::vector<plan::JobPart>& parts,
                                          const Row& row) {
    const auto part = std::ranges::find_if(
        parts, [&](const plan::JobPart& each) { return each.spec->label == row.benchmark; });
    const auto is_its = [&](const plan::Planned& planned) {
        if (!part->spec->rows.harness) return planned.id == row.id;
        return std::ranges::includes(row.id.params, planned.id.params) &&
               (planned.id.device == row.id.device || planned.id.device == host_device);
    };
    const auto planned = std::ranges::find_if(part->plan, is_its);
    if (planned == part->plan.end()) return {};
    plan::Side head = part->sides.back();
    head.commit = base.head;
    return bisect::options_to_compare(part->sides.front(), head, *planned, row, *part->spec);
}

}  // namespace

std::optional<Culprit> only_commit_as_culprit(const Base& base, const std::vector<plan::JobPart>& parts,
                                              const std::vector<Row>& regressed) {
    if (parts.empty() || base.has_uncommitted) return std::nullopt;
    const git::Repository repository =
        git::Repository::holding(parts.front().sides.front().spec->folder, "ci");
    const std::optional<Commit> commit = only_commit(repository, base);
    if (!commit) return std::nullopt;
    Culprit culprit{.candidates = {candidate_for(*commit)},
                    .parent = candidate_for(base.commit),
                    .remark = "It is the only commit of the branch, so the gate's own runs confirm it."};
    for (const Row& row : regressed) {
        culprit.effects.push_back({row, 1});
        culprit.effects.back().confirmation.explanation.reset();  // the gate's own row shows it
    }
    plan::Side head = parts.front().sides.back();
    head.commit = base.head;
    culprit.diffstat = plan::diffstat_between(parts.front().sides.front(), head);
    culprit.check_options = options_to_check(base, parts, regressed.front());
    return culprit;
}

}  // namespace regress::ci
