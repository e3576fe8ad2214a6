#include "search/commit_paths.hpp"

#include <algorithm>
#include <utility>

#include "util/ranges.hpp"

namespace regress::search {
namespace {

constexpr double chance_of_favoured = 0.95;
constexpr double odds_of_the_way_back = 0.25;

// Each branch costs builds before it is even searched, and a broken segment may hold hundreds.
constexpr std::size_t most_branches = 8;

Path backward(const Path& path) {
    Path back{{path.back().point, 0, 0}};
    for (std::size_t at = path.size() - 1; at > 0; --at)
        back.push_back({path[at - 1].point, path[at].suspects, path[at].weight});
    return back;
}

}  // namespace

CommitPaths::CommitPaths(Graph graph, Branches branches, Point first)
    : graph_(std::move(graph)), branches_(branches), first_(first) {}

void CommitPaths::favour(const std::map<Node, double>& chances) {
    double left = 1;
    for (const auto& [node, chance] : chances) left -= chance;
    constexpr double chance_of_a_favourite = 0.12;
    const auto likeliest =
        std::ranges::max_element(chances, {}, [](const auto& each) { return each.second; });
    favourite_.reset();
    if (likeliest != chances.end() && likeliest->second >= chance_of_a_favourite)
        favourite_ = likeliest->first;
    extra_weights_ = chances;
    for (auto& [node, weight] : extra_weights_) weight *= static_cast<double>(graph_.size() - 1) / left;
}

void CommitPaths::favour(const std::vector<Node>& nodes) {
    std::map<Node, double> chances;
    for (const Node node : nodes) chances[node] = chance_of_favoured / static_cast<double>(nodes.size());
    favour(chances);
}

bool CommitPaths::lies_between(Node node, Node from, Node to) const {
    return graph_.held_by(to)[node] && graph_.held_by(node)[from];
}

std::vector<Node> CommitPaths::nodes_between(Node from, Node to) const {
    // Each merge on the way into a branch would cost two builds.
    if (branches_ == Branches::enter && favourite_ && lies_between(*favourite_, from, to)) {
        std::vector<Node> nodes = graph_.nodes_between(from, *favourite_);
        nodes.pop_back();
        append(nodes, graph_.nodes_between(*favourite_, to));
        return nodes;
    }
    std::vector<Node> nodes = graph_.nodes_between(from, to);
    if (branches_ == Branches::enter) return nodes;
    // Where `from` came in through a merge, that merge is the next step.
    std::size_t oldest = nodes.size() - 1;
    while (oldest > 1 && graph_.parents(nodes[oldest]).front() == nodes[oldest - 1]) --oldest;
    if (oldest > 1) nodes.erase(nodes.begin() + 1, nodes.begin() + static_cast<std::ptrdiff_t>(oldest));
    return nodes;
}

Path CommitPaths::forward(Node from, Node to) const {
    Path path;
    std::vector<bool> held = graph_.held_by(from);
    for (const Node node : nodes_between(from, to)) {
        const std::vector<Node> brought = graph_.mark_held(node, held);
        const std::size_t suspects =
            branches_ == Branches::enter ? brought.size() : std::min<std::size_t>(brought.size(), 1);
        PathStep& step = path.emplace_back(PathStep{point_of(node), suspects, static_cast<double>(suspects)});
        for (const Node each : brought)
            step.weight += extra_weights_.contains(each) ? extra_weights_.at(each) : 0;
    }
    return path;
}

Path CommitPaths::path(PointPair ends) const {
    const Node good = node_of(ends.a);
    const Node base = graph_.merge_base(good, node_of(ends.b)).value_or(good);
    Path onward = forward(base, node_of(ends.b));
    if (base == good) return onward;

    Path whole = backward(forward(base, good));
    const double scale = std::min(1.0, odds_of_the_way_back * weight_of(onward) / weight_of(whole));
    for (PathStep& step : whole) step.weight *= scale;
    whole.insert(whole.end(), onward.begin() + 1, onward.end());
    return whole;
}

bool CommitPaths::goes_back(PointPair points) const {
    return points.b < points.a && graph_.held_by(node_of(points.a))[node_of(points.b)];
}

std::vector<Point> CommitPaths::between(PointPair points, std::span<const PointPair> apart) const {
    if (goes_back(points)) points = points.reversed();
    std::vector<Point> found;
    if (branches_ == Branches::stay_outside) {
        for (const PathStep& step : path(points)) found.push_back(step.point);
        found.erase(found.begin());
        return found;
    }
    std::vector<bool> held = graph_.held_by(node_of(points.a));
    for (const Node node : graph_.mark_held(node_of(points.b), held)) found.push_back(point_of(node));
    std::ranges::sort(found);
    for (const PointPair part : apart) {
        const std::vector<Point> others = between(part);
        std::erase_if(found, [&](Point point) { return std::ranges::binary_search(others, point); });
    }
    return found;
}

std::vector<Path> CommitPaths::branches(Node before, Node merge) const {
    std::vector<Path> paths;
    for (const Node tip : graph_.parents(merge)) {
        if (tip == before) continue;
        // A branch that shares no history starts at its own root.
        Node root = tip;
        while (!graph_.parents(root).empty()) root = graph_.parents(root).front();
        const Node base = graph_.merge_base(before, tip).value_or(root);
        if (base != tip) paths.push_back(forward(base, tip));
    }
    return paths;
}

std::vector<Path> CommitPaths::inside(Segment segment, Oracle& /*oracle*/) {
    std::vector<Path> paths;
    for (std::size_t at = 1; branches_ == Branches::enter && at < segment.size(); ++at) {
        const Node from = node_of(segment[at - 1].point);
        const Node to = node_of(segment[at].point);
        for (const Path& branch : branches(std::min(from, to), std::max(from, to)))
            paths.push_back(from < to ? branch : backward(branch));
        if (paths.size() > most_branches) return {};
    }
    std::ranges::stable_sort(paths, std::greater(), [](const Path& path) { return weight_of(path); });
    return paths;
}

}  // namespace regress::search
