#pragma once

#include <array>
#include <map>

#include "results/explanation.hpp"
#include "results/profile.hpp"

namespace regress::explain {

// The stacks of all profiles of both sides, merged by their frames' names. Recursion is folded.
class StackTree {
public:
    // Side 0 is A, and side 1 is B.
    void add(const Profile& profile, std::size_t side);

    // Means over that many profiles of each side. Branches too thin to see are counted with their parents.
    [[nodiscard]] std::vector<StackChange> stacks(std::array<double, 2> profiles) const;

private:
    struct Node {
        std::array<double, 2> totals{};
        std::map<std::string, std::size_t> children;
    };

    void collect(const Node& node, StackChange stack, std::array<double, 2> profiles,
                 std::vector<StackChange>& all) const;

    std::vector<Node> nodes_{1};  // the root first
};

}  // namespace regress::explain
