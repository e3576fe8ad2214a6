#include "search/split.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace regress {
namespace {

// After this many failures, a stretch whose two edges are known to be broken is given up.
constexpr std::size_t most_failures = 12;

double entropy(double share) {
    share = std::clamp(share, 1e-12, 1 - 1e-12);
    return -share * std::log(share) - (1 - share) * std::log1p(-share);
}

// Broken commits come in runs, and a run that is long so far is likely to be longer still.
class Breakage {
public:
    Breakage(std::span<const Stop> stretch, const Lab& lab) : last_(stretch.size() - 1) {
        for (std::size_t at = 1; at < last_; ++at) {
            if (lab.standing(stretch[at].point) == Standing::unusable) broken_.push_back(at);
        }
    }

    [[nodiscard]] bool is_hopeless() const {
        return broken_.size() >= most_failures && broken_.front() == 1 && broken_.back() == last_ - 1;
    }

    [[nodiscard]] double chance_to_build(std::size_t at) const {
        if (broken_.empty()) return 1;
        const auto gap = [](std::size_t from, std::size_t to) { return static_cast<double>(to - from); };
        const double reach = std::max(2.0, gap(broken_.front(), broken_.back()));
        const auto recovered = [&](double distance) { return -std::expm1(-distance / reach); };
        const auto after = std::ranges::upper_bound(broken_, at);
        if (after == broken_.begin())
            return std::max(recovered(gap(at, *after)), gap(at, *after) / gap(0, *after));
        const std::size_t before = *(after - 1);
        if (after == broken_.end())
            return std::max(recovered(gap(before, at)), gap(before, at) / gap(before, last_));
        return recovered(gap(before, at)) * recovered(gap(at, *after));
    }

private:
    std::size_t last_;
    std::vector<std::size_t> broken_;
};

}  // namespace

std::optional<std::size_t> choose_split(std::span<const Stop> stretch, const Lab& lab, double pairs) {
    const Breakage breakage(stretch, lab);
    const Costs costs = lab.costs();
    const double measuring = std::max(pairs * costs.pair, 1e-9);
    double whole = 0;
    for (const Stop& stop : stretch.subspan(1)) whole += stop.weight;

    std::optional<std::size_t> best;
    double best_worth = 0;
    double before = 0;
    for (std::size_t at = 1; at + 1 < stretch.size(); ++at) {
        before += stretch[at].weight;
        const Standing standing = lab.standing(stretch[at].point);
        if (standing != Standing::built && (standing != Standing::unbuilt || breakage.is_hopeless()))
            continue;
        const double yield = standing == Standing::built
                                 ? 1 / measuring
                                 : breakage.chance_to_build(at) / (measuring + costs.build);
        if (const double worth = yield * entropy(before / whole); worth > best_worth) {
            best_worth = worth;
            best = at;
        }
    }
    return best;
}

std::vector<Point> even_splits(std::span<const Stop> stretch, const std::function<Standing(Point)>& standing,
                               std::size_t count) {
    // Each free point, with the weight up to it.
    std::vector<std::pair<double, Point>> free;
    double whole = 0;
    for (std::size_t at = 1; at < stretch.size(); ++at) {
        whole += stretch[at].weight;
        if (at + 1 < stretch.size() && standing(stretch[at].point) == Standing::unbuilt)
            free.emplace_back(whole, stretch[at].point);
    }
    std::vector<Point> points;
    for (std::size_t part = 1; part <= count && !free.empty(); ++part) {
        const double aim = whole * static_cast<double>(part) / static_cast<double>(count + 1);
        const auto nearest =
            std::ranges::min_element(free, {}, [&](const auto& each) { return std::abs(each.first - aim); });
        points.push_back(nearest->second);
        free.erase(nearest);
    }
    return points;
}

std::vector<Point> first_builds(std::span<const Stop> line, const std::function<Standing(Point)>& standing,
                                std::size_t at_once) {
    std::vector<Point> points{line.front().point, line.back().point};
    const auto unbuilt = static_cast<std::size_t>(std::ranges::count(points, Standing::unbuilt, standing));
    if (unbuilt > 0 && at_once > unbuilt)
        std::ranges::move(even_splits(line, standing, at_once - unbuilt), std::back_inserter(points));
    return points;
}

}  // namespace regress
