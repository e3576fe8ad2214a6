#include "workflows/history/commit_order.hpp"

#include <algorithm>

#include "settings/options.hpp"
#include "util/ranges.hpp"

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

CommitAges ages_of_commits(const std::vector<HistorySeries>& series, const CommitOrder& order) {
    // Commits of one day are in the order of their points.
    std::unordered_map<std::string, std::pair<std::int64_t, std::size_t>> moments;
    bool have_times = true;
    for (const HistorySeries& each : series) {
        for (std::size_t at = 0; at < each.points.size(); ++at) {
            auto& moment = moments[each.points[at].commit];
            moment = std::max(moment, {each.points[at].time, at});
            have_times = have_times && each.points[at].time != 0;
        }
    }
    const bool have_places = std::ranges::all_of(
        moments, [&](const auto& each) { return order.place_of(each.first).has_value(); });
    if (!have_places && !have_times) return {};
    auto newest_first = transformed(moments, [&](const auto& each) {
        return std::tuple(have_places ? order.place_of(each.first).value_or(0) : 0, each.second, each.first);
    });
    std::ranges::sort(newest_first, std::greater());
    CommitAges ages;
    for (const auto& [place, moment, commit] : newest_first) ages.emplace(commit, ages.size());
    return ages;
}

}  // namespace regress::history
