#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "git/repository.hpp"
#include "results/trend.hpp"

namespace regress::history {

// The commits that lead to a tip, parents first. It has none outside a repository.
class CommitOrder {
public:
    // Without a tip, HEAD.
    CommitOrder(const fs::path& folder, const std::string& tip);

    // An id may be cut short.
    [[nodiscard]] std::optional<std::size_t> place_of(const std::string& commit) const;

    [[nodiscard]] std::string subject_of(const std::string& commit) const;

    [[nodiscard]] std::size_t size() const { return ids_.size(); }

    [[nodiscard]] bool is_whole() const { return repository_ && !repository_->is_shallow(); }

private:
    std::optional<git::Repository> repository_;
    std::vector<std::string> ids_;
    std::unordered_multimap<std::string, std::size_t> places_;
};

// How many commits of some series are newer than each.
using CommitAges = std::unordered_map<std::string, std::size_t>;

// By the repository, or else by their times. Empty if neither orders them all.
CommitAges ages_of_commits(const std::vector<HistorySeries>& series, const CommitOrder& order);

}  // namespace regress::history
