#include "git/ancestry.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <queue>

#include "git/libgit2.hpp"
#include "process/signals.hpp"

namespace regress::git {
namespace {

using Id = Ancestry::Id;

constexpr unsigned held_by_one = 1;
constexpr unsigned held_by_other = 2;
constexpr unsigned held_by_both = held_by_one | held_by_other;

// Clocks err, so the walk goes this far past the oldest commit that matters.
constexpr std::int64_t seconds_of_slack = std::int64_t{24} * 3600;

Id id_from(const git_oid& oid) {
    Id id{};
    std::copy_n(std::begin(oid.id), id.size(), id.begin());
    return id;
}

git_oid oid_from(const Id& id) {
    git_oid oid{};
    git_oid_fromraw(&oid, id.data());
    return oid;
}

// From 1.7 on, libgit2's own list hides the parents that a shallow clone lacks.
std::vector<Id> parents_in(std::string_view header) {
    constexpr std::string_view mark = "\nparent ";
    constexpr std::size_t digits = 2 * Id().size();
    std::vector<Id> parents;
    header.remove_prefix(std::min(header.find('\n'), header.size()));
    for (; header.starts_with(mark) && header.size() > mark.size() + digits;
         header.remove_prefix(mark.size() + digits))
        parents.push_back(id_from(libgit2::oid_of(std::string(header.substr(mark.size(), digits)))));
    return parents;
}

struct Walked {
    std::vector<Id> parents;
    std::int64_t time = 0;
    unsigned holders = 0;
    bool is_queued = false;
    bool lacks_a_parent = false;
};

// Passes on who holds each commit, newest first, until only commits that both hold are waiting.
class Walk {
public:
    explicit Walk(git_repository* repository) : repository_(repository) {}

    std::map<Id, Walked> run(const Id& one, const Id& other) {
        reach(one, held_by_one);
        reach(other, held_by_other);
        while (!queue_.empty() && (open_ > 0 || queue_.top().first + seconds_of_slack >= oldest_)) {
            process::throw_if_interrupted();
            Walked& commit = *queue_.top().second;
            queue_.pop();
            commit.is_queued = false;
            if (commit.holders != held_by_both) {
                --open_;
                oldest_ = std::min(oldest_, commit.time);
            }
            for (const Id& parent : commit.parents) commit.lacks_a_parent |= !reach(parent, commit.holders);
        }
        return std::move(commits_);
    }

private:
    using Queued = std::pair<std::int64_t, Walked*>;

    struct IsOlder {
        bool operator()(const Queued& a, const Queued& b) const { return a.first < b.first; }
    };

    Walked* read(const Id& id) {
        if (const auto known = commits_.find(id); known != commits_.end()) return &known->second;
        const auto found = libgit2::look_up(repository_, oid_from(id));
        if (!found) return nullptr;
        Walked& commit = commits_[id];
        commit.time = git_commit_time(found.get());
        commit.parents = parents_in(git_commit_raw_header(found.get()));
        return &commit;
    }

    // False if the clone lacks the commit.
    bool reach(const Id& id, unsigned holders) {
        Walked* commit = read(id);
        if (commit == nullptr) return false;
        if ((commit->holders & holders) == holders) return true;
        if (commit->is_queued) {
            --open_;
        } else {
            queue_.emplace(commit->time, commit);
        }
        commit->is_queued = true;
        commit->holders |= holders;
        if (commit->holders != held_by_both) ++open_;
        return true;
    }

    git_repository* repository_;
    std::map<Id, Walked> commits_;
    std::priority_queue<Queued, std::vector<Queued>, IsOlder> queue_;
    std::size_t open_ = 0;  // the waiting commits that only one holds
    std::int64_t oldest_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace

Ancestry::Ancestry(const Repository& repository, const std::string& one, const std::string& other) {
    std::vector<Id> path{id_from(libgit2::oid_of(other)), id_from(libgit2::oid_of(one))};
    const std::map<Id, Walked> commits = Walk(repository.handle()).run(path[1], path[0]);
    const auto is_due = [&](const Id& id) { return commits.contains(id) && !numbers_.contains(id); };
    while (!path.empty()) {
        const Id id = path.back();
        if (!is_due(id)) {
            path.pop_back();
            continue;
        }
        const Walked& commit = commits.at(id);
        if (const auto due = std::ranges::find_if(commit.parents, is_due); due != commit.parents.end()) {
            path.push_back(*due);
            continue;
        }
        std::vector<std::size_t>& parents = parents_.emplace_back();
        for (const Id& parent : commit.parents) {
            if (const auto found = numbers_.find(parent); found != numbers_.end())
                parents.push_back(found->second);
        }
        numbers_.emplace(id, ids_.size());
        ids_.push_back(id);
        is_cut_short_ = is_cut_short_ || (commit.lacks_a_parent && commit.holders != held_by_both);
        path.pop_back();
    }
}

std::string Ancestry::id_of(std::size_t number) const {
    const git_oid oid = oid_from(ids_.at(number));
    return git_oid_tostr_s(&oid);
}

std::optional<std::size_t> Ancestry::number_of(const std::string& id) const {
    const auto found = numbers_.find(id_from(libgit2::oid_of(id)));
    return found != numbers_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace regress::git
