#include "explain/call_paths.hpp"

#include <algorithm>
#include <ranges>

#include "util/ranges.hpp"

namespace regress::explain {

// Of a function that recurs only the last call is kept, or the paths would be as many as the samples.
void CallPaths::add(const std::vector<std::size_t>& path, double amount, std::size_t side) {
    std::vector<std::size_t> innermost_first;
    for (const std::size_t function : std::views::reverse(path)) {
        if (!contains(innermost_first, function)) innermost_first.push_back(function);
    }
    const std::size_t number =
        numbers_.try_emplace(std::move(innermost_first), numbers_.size()).first->second;
    sums_.resize(numbers_.size());
    sums_[number].at(side) += amount;
    auto& amounts = profiles_.at(side).back();
    if (amounts.empty() || amounts.back().first != number) amounts.emplace_back(number, 0);
    amounts.back().second += amount;
}

std::vector<double> CallPaths::times_of(const Subtree& subtree, std::size_t side) const {
    std::vector<bool> counts(numbers_.size());
    for (const auto& [path, number] : numbers_)
        counts[number] = !subtree.left_out.contains(path.front()) && contains(path, subtree.root);
    return transformed(profiles_.at(side), [&](const auto& amounts) {
        double sum = 0;
        for (const auto& [number, amount] : amounts) sum += counts[number] ? amount : 0;
        return sum;
    });
}

std::map<std::size_t, CallPaths::Beneath> CallPaths::beneath(const Functions& functions,
                                                             bool are_wanted) const {
    std::map<std::size_t, Beneath> all;
    for (const auto& [path, number] : numbers_) {
        if (functions.contains(path.front()) != are_wanted) continue;
        const std::array means{sums_[number][0] / static_cast<double>(profiles_[0].size()),
                               sums_[number][1] / static_cast<double>(profiles_[1].size())};
        for (std::size_t distance = 0; distance < path.size(); ++distance) {
            Beneath& own = all[path[distance]];
            own.means = {own.means[0] + means[0], own.means[1] + means[1]};
            own.distance += static_cast<double>(distance) * (means[0] + means[1]);
        }
    }
    std::erase_if(all, [&](const auto& each) {
        return functions.contains(each.first) || each.second.means[0] + each.second.means[1] <= 0;
    });
    for (auto& [function, own] : all) own.distance /= own.means[0] + own.means[1];
    return all;
}

std::map<std::size_t, CallPaths::Beneath> CallPaths::callers_of(const Functions& functions) const {
    return beneath(functions, true);
}

std::map<std::size_t, CallPaths::Beneath> CallPaths::subtrees_without(const Functions& functions) const {
    return beneath(functions, false);
}

}  // namespace regress::explain
