#include "workflows/ci/base.hpp"

#include <algorithm>

#include "formats/json_document.hpp"
#include "git/ancestry.hpp"
#include "search/graph.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"

namespace regress::ci {
namespace {

constexpr const char* fetch_history =
    "this clone is shallow, so run git fetch --unshallow (GitHub Actions: fetch-depth: 0; GitLab: GIT_DEPTH: "
    "0)";

// Absent too if the clone ends before it, since the true one could then be newer or older.
std::optional<std::string> merge_base(const git::Repository& repository, const std::string& one,
                                      const std::string& other) {
    if (one == other) return one;
    git::Ancestry ancestry(repository, one, other);
    const auto base =
        search::Graph(ancestry.take_parents())
            .merge_base(ancestry.number_of(one).value_or(0), ancestry.number_of(other).value_or(0));
    return base ? std::optional(ancestry.id_of(*base)) : std::nullopt;
}

// A field of the event for which GitHub started the job. Empty if there is none.
std::string event_field(std::initializer_list<const char*> objects, const char* field) {
    const std::string file = own_variable("GITHUB_EVENT_PATH");
    if (file.empty()) return "";
    try {
        formats::JsonValue json = formats::JsonValue::parse(read_file(file), file, "");
        for (const char* key : objects) json = json.at(key);
        return json.text_at(field);
    } catch (const UsageError&) {
        return "";
    }
}

std::string pushed_from() {
    const std::string before = event_field({}, "before");
    return before.empty() ? own_variable("CI_COMMIT_BEFORE_SHA") : before;
}

// For this event GitHub checks out the target branch, and the gate would pass whatever the request holds.
void require_the_pull_request(const git::Repository& repository, const Commit& head) {
    if (own_variable("GITHUB_EVENT_NAME") != "pull_request_target") return;
    const std::string wanted = event_field({"pull_request", "head"}, "sha");
    const auto commit = wanted.empty() ? std::nullopt : repository.find(wanted);
    if (!commit || !is_ancestor(repository, commit->id, head.id))
        throw UsageError(
            "under pull_request_target the checkout does not hold the pull request, so there is nothing to "
            "judge; "
            "run the gate on pull_request, which also keeps the repository's secrets from the code that it "
            "runs");
}

// A push may bring several commits, and each of them must be on one side.
std::optional<Commit> previous_tip(const git::Repository& repository, const std::string& against,
                                   const Commit& head) {
    const std::string pushed = pushed_from();
    const bool is_named = pushed.find_first_not_of('0') != std::string::npos;
    if (is_named && !repository.find(pushed))
        throw UsageError("the branch's previous tip, {}, is not here; {}", short_id(pushed),
                         repository.is_shallow()
                             ? fetch_history
                             : "after a force push, get it with git fetch origin " + pushed);
    // After a force push, all that was rewritten is new.
    for (const std::string& revision : {is_named ? pushed : "", against + "@{1}"}) {
        const auto tip = revision.empty() ? std::nullopt : repository.find(revision);
        const auto common = tip ? merge_base(repository, tip->id, head.id) : std::nullopt;
        if (common && common != head.id) return repository.find(*common);
        if (tip && !common && revision == pushed)
            throw UsageError("HEAD and the branch's previous tip, {}, have no commit in common; {}",
                             short_id(pushed),
                             repository.is_shallow() ? fetch_history : "name the base with --against");
    }
    return repository.find(head.id + "^");
}

// The commit that GitLab says a merge request builds on. Only a pipeline that runs on the merge has the
// first.
std::string base_of_merge_request() {
    const std::string merged_into = own_variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
    return merged_into.empty() ? own_variable("CI_MERGE_REQUEST_DIFF_BASE_SHA") : merged_into;
}

Commit target_of(const git::Repository& repository, const std::string& against) {
    // A fork's pipeline runs in the fork, whose own copy of the target branch may be of any age.
    const std::string named = own_variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
    if (const std::string base = base_of_merge_request();
        !base.empty() && (against == base || against == named || against == "origin/" + named)) {
        if (auto commit = repository.find(base)) return *commit;
        throw UsageError("the merge request's base, {}, is not here; {}", short_id(base),
                         repository.is_shallow() ? fetch_history : "get it with git fetch origin " + base);
    }
    if (auto commit = repository.find(against)) return *commit;
    if (auto commit = repository.find("origin/" + against)) return *commit;
    const std::string branch = against.substr(against.find('/') + 1);
    if (auto commit = against == target_of_service() ? repository.find(branch) : std::nullopt) return *commit;
    if (against.starts_with("origin/") && (repository.is_shallow() || against == target_of_service())) {
        throw OptionError(option::against,
                          "'{0}' is not in this {2}clone; run git fetch {3}origin {1}:refs/remotes/{0} "
                          "(GitHub Actions: fetch-depth: 0)",
                          against, branch, repository.is_shallow() ? "shallow " : "",
                          repository.is_shallow() ? "--unshallow " : "");
    }
    return repository.resolve(against, option::against);
}

}  // namespace

std::string target_of_service() {
    // In a merge queue, the commit that this entry was put on.
    if (std::string base = event_field({"merge_group"}, "base_sha"); !base.empty()) return base;
    if (std::string base = base_of_merge_request(); !base.empty()) return base;
    for (const char* name : {"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"}) {
        if (const std::string branch = own_variable(name); !branch.empty()) return "origin/" + branch;
    }
    return "";
}

std::string usual_target(const git::Repository& repository) {
    const std::string named = target_of_service();
    return named.empty() ? main_branch(repository) : named;
}

std::string main_branch(const git::Repository& repository) {
    if (const std::string branch = own_variable("CI_DEFAULT_BRANCH"); !branch.empty())
        return "origin/" + branch;
    const auto remote_head = repository.find("origin/HEAD");
    const auto is_remote_head = [&](const char* branch) {
        return remote_head && repository.find(branch).value_or(Commit()).id == remote_head->id;
    };
    const auto is_there = [&](const char* branch) { return repository.find(branch).has_value(); };
    constexpr std::array usual{"origin/main", "origin/master", "origin/trunk", "origin/develop"};
    if (const auto* found = std::ranges::find_if(usual, is_remote_head); found != usual.end()) return *found;
    // In a clone of a checkout, origin/HEAD is whichever branch was checked out there.
    if (remote_head && !is_remote_head("HEAD")) return "origin/HEAD";
    if (const auto* found = std::ranges::find_if(usual, is_there); found != usual.end()) return *found;
    for (const char* branch : {"origin/HEAD", "main", "master", "trunk"}) {
        if (is_there(branch)) return branch;
    }
    return "";
}

bool is_ancestor(const git::Repository& repository, const std::string& older, const std::string& newer) {
    return merge_base(repository, older, newer) == older;
}

Commit fork_from(const git::Repository& repository, const std::string& against) {
    const auto common =
        merge_base(repository, target_of(repository, against).id, repository.resolve("HEAD", "ci").id);
    if (!common)
        throw OptionError(
            option::against, "HEAD and '{}' have no commit in common; {}", against,
            repository.is_shallow() ? fetch_history : "name the branch that this one started from");
    return repository.resolve(*common, option::against);
}

Base find_base(const git::Repository& repository, std::string against, const fs::path& config) {
    Base base{.head = repository.resolve("HEAD", "ci")};
    require_the_pull_request(repository, base.head);
    if (against.empty()) against = usual_target(repository);
    if (against.empty())
        throw UsageError(
            "there is no main branch to compare with; name one with --against, or with against = \"…\" in "
            "[ci]");
    std::vector<std::string> uncommitted = repository.uncommitted_files();
    std::erase_if(uncommitted, [&](const std::string& file) { return repository.root() / file == config; });
    base.has_uncommitted = !uncommitted.empty();

    base.commit = fork_from(repository, against);
    base.description = "the merge base with " + against;
    // In CI, a step that touches a tracked file must not hide the commits that were pushed.
    const bool tests_uncommitted = base.has_uncommitted && own_variable("CI").empty();
    if (base.commit.id != base.head.id || tests_uncommitted) return base;
    if (const auto tip = previous_tip(repository, against, base.head)) {
        base.commit = *tip;
        base.description = "the previous tip of " + against;
    } else if (!base.has_uncommitted || repository.is_shallow()) {
        throw OptionError(option::against,
                          "HEAD is the tip of '{}', and there is no earlier commit to compare it with; {}",
                          against, repository.is_shallow() ? fetch_history : "commit or make a change first");
    }
    return base;
}

void take_side_from_gate(settings::OptionResolver& resolver) {
    const std::optional<settings::Config> config = resolver.config();
    if (!config || !resolver.follows_config() || !config->commands.contains("ci") ||
        resolver.options().has(option::baseline))
        return;
    const settings::JobSpec job = resolver.job();
    const auto has_two_sides = [](const settings::BenchmarkSpec& spec) {
        return spec.differences.in_set_up() || spec.differences.command;
    };
    const auto is_of_commands = [](const settings::BenchmarkSpec& spec) {
        return spec.definition.has(option::run) || spec.definition.has(option::kernels) || spec.has_program();
    };
    if (std::ranges::any_of(job.benchmarks, has_two_sides) ||
        std::ranges::none_of(job.benchmarks, is_of_commands))
        return;
    const settings::ConfigTable& gate = config->commands.at("ci");
    if (gate.has(option::baseline)) {
        resolver.assume(option::baseline, gate.text(option::baseline));
    } else if (gate.has(option::against)) {
        gate.lines.blame([&] {
            const Base base =
                find_base(git::Repository::holding(job.options.folder, option::against),
                          gate.text(option::against), fs::absolute(config->file).lexically_normal());
            resolver.assume(option::rev, base.commit.id);
        });
    }
}

}  // namespace regress::ci
