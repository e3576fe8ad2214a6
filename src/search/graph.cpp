#include "search/graph.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace regress {

Graph::Graph(std::vector<std::vector<Node>> parents) : parents_(std::move(parents)) {
    if (size() < 2) throw std::invalid_argument("a history needs two ends");
    for (Node node = 0; node < size(); ++node) {
        if (std::ranges::any_of(parents_[node], [&](Node parent) { return parent >= node; })) {
            throw std::invalid_argument("a history lists parents before their children");
        }
    }
}

Graph Graph::chain(std::size_t size) {
    std::vector<std::vector<Node>> parents(size);
    for (Node node = 1; node < size; ++node) parents[node] = {node - 1};
    return Graph(std::move(parents));
}

std::vector<bool> Graph::held_by(Node tip) const {
    std::vector<bool> held(size());
    held[tip] = true;
    for (Node node = tip; node > 0; --node) {
        if (!held[node]) continue;
        for (const Node parent : parents_[node]) held[parent] = true;
    }
    return held;
}

std::vector<std::size_t> Graph::members_held(const std::vector<Node>& members) const {
    std::vector<std::size_t> count_at(size());
    std::vector<std::size_t> counts;
    for (const Node member : members) {
        const std::vector<Node>& from = parents_[member];
        if (from.size() == 1) {
            count_at[member] = count_at[from.front()] + 1;
        } else {
            const std::vector<bool> held = held_by(member);
            count_at[member] = std::ranges::count_if(members, [&](Node other) { return held[other]; });
        }
        counts.push_back(count_at[member]);
    }
    return counts;
}

}  // namespace regress
