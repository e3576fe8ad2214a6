#include "git/ancestry.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>
#include <queue>

#include "git/reader.hpp"
#include "process/signals.hpp"
#include "util/ranges.hpp"

namespace regress::git {
namespace {

using Id = Ancestry::Id;

constexpr unsigned held_by_one = 1;
constexpr unsigned held_by_other = 2;
constexpr unsigned held_by_both = held_by_one | held_by_other;

// Clocks err, so the walk goes this far past the oldest commit that matters.
constexpr std::int64_t seconds_of_slack = std::int64_t{24} * 3600;

Id id_from(const std::string& digits) {
    Id id{};
    for (std::size_t at = 0; at < std::min(digits.size() / 2, id.size()); ++at)
        std::from_chars(&digits[2 * at], &digits[2 * at + 2], id.at(at), 16);
    return id;
}

std::string digits_of(const Id& id, std::size_t count) {
    constexpr std::string_view hex = "0123456789abcdef";
    std::string digits;
    for (const unsigned byte : id) digits += {hex[byte / 16], hex[byte % 16]};
    return digits.erase(count);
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
    explicit Walk(const Reader& reader) : reader_(&reader) {}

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
        const auto found = reader_->header_of(digits_of(id, reader_->location().id_digits));
        if (!found) return nullptr;
        Walked& commit = commits_[id];
        commit.time = found->time;
        commit.parents = transformed(found->parents, id_from);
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

    const Reader* reader_;
    std::map<Id, Walked> commits_;
    std::priority_queue<Queued, std::vector<Queued>, IsOlder> queue_;
    std::size_t open_ = 0;  // the waiting commits that only one holds
    std::int64_t oldest_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace

Ancestry::Ancestry(const Repository& repository, const std::string& one, const std::string& other)
    : id_digits_(repository.reader().location().id_digits) {
    std::vector<Id> path{id_from(other), id_from(one)};
    const std::map<Id, Walked> commits = Walk(repository.reader()).run(path[1], path[0]);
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
    return digits_of(ids_.at(number), id_digits_);
}

std::optional<std::size_t> Ancestry::number_of(const std::string& id) const {
    const auto found = numbers_.find(id_from(id));
    return found != numbers_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace regress::git
