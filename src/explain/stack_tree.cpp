#include "explain/stack_tree.hpp"

#include <algorithm>

namespace regress::explain {

void StackTree::add(const Profile& profile, std::size_t side) {
    constexpr std::size_t deepest = 100;
    for (const Stack& stack : profile.stacks) {
        std::vector<const std::string*> names;
        for (const std::size_t frame : stack.frames) {
            const std::string& name = profile.frames[frame].name;
            names.erase(std::ranges::find_if(names, [&](const std::string* outer) { return *outer == name; }),
                        names.end());
            names.push_back(&name);
        }
        static const std::string waiting = "[waiting]";
        if (stack.is_waiting) names.push_back(&waiting);
        names.resize(std::min(names.size(), deepest));
        std::size_t node = 0;
        nodes_[node].totals.at(side) += stack.amount;
        for (const std::string* name : names) {
            node = nodes_[node].children.try_emplace(*name, nodes_.size()).first->second;
            if (node == nodes_.size()) nodes_.emplace_back();
            nodes_[node].totals.at(side) += stack.amount;
        }
    }
}

void StackTree::collect(const Node& node, StackChange stack, std::array<double, 2> profiles,
                        std::vector<StackChange>& all) const {
    constexpr double least_share = 0.003;
    const std::array<double, 2>& whole = nodes_.front().totals;
    std::array<double, 2> own = node.totals;
    for (const auto& [name, place] : node.children) {
        const Node& child = nodes_[place];
        if (child.totals[0] <= least_share * whole[0] && child.totals[1] <= least_share * whole[1]) continue;
        own = {own[0] - child.totals[0], own[1] - child.totals[1]};
        StackChange inner = stack;
        inner.frames.push_back(name);
        collect(child, std::move(inner), profiles, all);
    }
    constexpr double rounding = 1e-9;
    if (own[0] + own[1] <= rounding * (whole[0] + whole[1])) return;
    if (stack.frames.empty()) stack.frames = {unattributed};
    all.push_back(
        {std::move(stack.frames), std::max(own[0], 0.0) / profiles[0], std::max(own[1], 0.0) / profiles[1]});
}

std::vector<StackChange> StackTree::stacks(std::array<double, 2> profiles) const {
    std::vector<StackChange> all;
    collect(nodes_.front(), {}, profiles, all);
    return all;
}

}  // namespace regress::explain
