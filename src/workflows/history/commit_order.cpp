#include "workflows/history/commit_order.hpp"

#include <algorithm>

#include "settings/options.hpp"

namespace regress::history {
namespace {

constexpr std::size_t key_digits = 7;

}  // namespace

CommitOrder::CommitOrder(const fs::path& folder, const std::string& tip)
    : repository_(tip.empty() ? git::Repository::around(folder)
                              : git::Repository::holding(folder, option::tip)) {
    if (!repository_) return;
    const auto commit = tip.empty() ? repository_->find("HEAD") : repository_->resolve(tip, option::tip);
    if (!commit) return;
    ids_ = git::git_list(repository_->place(), {"rev-list", "--topo-order", "--reverse", commit->id}, '\n',
                         "list the commits");
    for (std::size_t place = 0; place < ids_.size(); ++place)
        places_.emplace(ids_[place].substr(0, key_digits), place);
}

std::optional<std::size_t> CommitOrder::place_of(const std::string& commit) const {
    const auto [first, end] = places_.equal_range(commit.substr(0, key_digits));
    const auto found =
        std::find_if(first, end, [&](const auto& entry) { return ids_[entry.second].starts_with(commit); });
    return found != end ? std::optional(found->second) : std::nullopt;
}

std::string CommitOrder::subject_of(const std::string& commit) const {
    return repository_ && place_of(commit) ? repository_->find(commit).value_or(Commit()).subject : "";
}

}  // namespace regress::history
