#include "search/lineage.hpp"

#include <algorithm>
#include <utility>

namespace regress {
namespace {

constexpr double odds_of_favoured = 19;
constexpr double odds_of_the_way_back = 0.25;

// Each branch costs builds before it is even searched, and a broken stretch may hold hundreds.
constexpr std::size_t most_branches = 8;

double weight_of(const Line& line) {
    double weight = 0;
    for (const Stop& stop : line) weight += stop.weight;
    return weight;
}

Line backward(const Line& line) {
    Line back{{line.back().point, 0, 0}};
    for (std::size_t at = line.size() - 1; at > 0; --at)
        back.push_back({line[at - 1].point, line[at].suspects, line[at].weight});
    return back;
}

}  // namespace

Lineage::Lineage(Graph graph, Branches branches, Point first)
    : graph_(std::move(graph)), branches_(branches), first_(first), favoured_(graph_.size()) {}

void Lineage::favour(const std::vector<Node>& nodes) {
    for (const Node node : nodes) favoured_[node] = true;
}

std::vector<Node> Lineage::path(Node from, Node to) const {
    std::vector<Node> nodes = graph_.path(from, to);
    if (branches_ == Branches::enter) return nodes;
    // Where `from` came in through a merge, that merge is the next stop.
    std::size_t oldest = nodes.size() - 1;
    while (oldest > 1 && graph_.parents(nodes[oldest]).front() == nodes[oldest - 1]) --oldest;
    if (oldest > 1) nodes.erase(nodes.begin() + 1, nodes.begin() + static_cast<std::ptrdiff_t>(oldest));
    return nodes;
}

Line Lineage::forward(Node from, Node to) const {
    Line line;
    std::vector<double> favoured;
    std::vector<bool> held = graph_.held_by(from);
    double all_favoured = 0;
    for (const Node node : path(from, to)) {
        std::vector<Node> brought = graph_.mark_held(node, held);
        if (branches_ == Branches::stay_outside && !brought.empty()) brought = {node};
        line.push_back({point_of(node), brought.size(), static_cast<double>(brought.size())});
        all_favoured += favoured.emplace_back(
            std::ranges::count_if(brought, [&](Node each) -> bool { return favoured_[each]; }));
    }
    if (all_favoured == 0) return line;
    const double extra = odds_of_favoured * (weight_of(line) - all_favoured) / all_favoured;
    for (std::size_t at = 0; at < line.size(); ++at) line[at].weight += extra * favoured[at];
    return line;
}

Line Lineage::line(Probe ends) const {
    const Node good = node_of(ends.a);
    const Node base = graph_.merge_base(good, node_of(ends.b)).value_or(good);
    Line onward = forward(base, node_of(ends.b));
    if (base == good) return onward;

    Line whole = backward(forward(base, good));
    const double scale = std::min(1.0, odds_of_the_way_back * weight_of(onward) / weight_of(whole));
    for (Stop& stop : whole) stop.weight *= scale;
    whole.insert(whole.end(), onward.begin() + 1, onward.end());
    return whole;
}

bool Lineage::goes_back(Probe probe) const {
    return probe.b < probe.a && graph_.held_by(node_of(probe.a))[node_of(probe.b)];
}

std::vector<Point> Lineage::between(Probe probe, std::span<const Probe> apart) const {
    if (goes_back(probe)) probe = probe.reversed();
    std::vector<Point> points;
    if (branches_ == Branches::stay_outside) {
        for (const Stop& stop : line(probe)) points.push_back(stop.point);
        points.erase(points.begin());
        return points;
    }
    std::vector<bool> held = graph_.held_by(node_of(probe.a));
    for (const Node node : graph_.mark_held(node_of(probe.b), held)) points.push_back(point_of(node));
    std::ranges::sort(points);
    for (const Probe part : apart) {
        const std::vector<Point> others = between(part);
        std::erase_if(points, [&](Point point) { return std::ranges::binary_search(others, point); });
    }
    return points;
}

std::vector<Line> Lineage::branches(Node before, Node merge) const {
    std::vector<Line> lines;
    for (const Node tip : graph_.parents(merge)) {
        if (tip == before) continue;
        // A branch that shares no history starts at its own root.
        Node root = tip;
        while (!graph_.parents(root).empty()) root = graph_.parents(root).front();
        const Node base = graph_.merge_base(before, tip).value_or(root);
        if (base != tip) lines.push_back(forward(base, tip));
    }
    return lines;
}

std::vector<Line> Lineage::inside(std::span<const Stop> stretch, Lab& /*lab*/) {
    std::vector<Line> lines;
    for (std::size_t at = 1; branches_ == Branches::enter && at < stretch.size(); ++at) {
        const Node from = node_of(stretch[at - 1].point);
        const Node to = node_of(stretch[at].point);
        for (const Line& branch : branches(std::min(from, to), std::max(from, to)))
            lines.push_back(from < to ? branch : backward(branch));
        if (lines.size() > most_branches) return {};
    }
    std::ranges::stable_sort(lines, std::greater(), weight_of);
    return lines;
}

}  // namespace regress
