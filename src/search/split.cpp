#include "search/split.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "util/ranges.hpp"

namespace regress::search {
namespace {

// After this many failures, a segment whose two edges are known to be broken is given up.
constexpr std::size_t most_failures = 12;

double entropy(double share) {
    share = std::clamp(share, 1e-12, 1 - 1e-12);
    return -share * std::log(share) - (1 - share) * std::log1p(-share);
}

// The entropy of its steps. Even a sure step needs both its points built.
double bits_within(Segment segment) {
    const double whole = weight_of(segment);
    double bits = 0;
    for (const PathStep& step : segment.subspan(1)) {
        const double share = step.weight / whole;
        if (share > 0)
            bits += share * std::log2(static_cast<double>(std::max<std::size_t>(step.suspects, 1)) / share);
    }
    return std::max(bits, std::min(static_cast<double>(segment.size() - 2), 1.0));
}

// Broken commits come in runs, and a run that is long so far is likely to be longer still.
class BuildFailures {
public:
    BuildFailures(Segment segment, const Oracle& oracle) : last_(segment.size() - 1) {
        for (std::size_t at = 1; at < last_; ++at) {
            if (oracle.status(segment[at].point) == BuildStatus::unusable) broken_.push_back(at);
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

std::optional<std::size_t> choose_split(Segment segment, const Oracle& oracle, double pairs) {
    const BuildFailures failures(segment, oracle);
    const Costs costs = oracle.costs();
    const double measuring = std::max(pairs * costs.pair, 1e-9);
    const double whole = weight_of(segment);

    std::optional<std::size_t> best;
    double best_worth = 0;
    double before = 0;
    for (std::size_t at = 1; at + 1 < segment.size(); ++at) {
        before += segment[at].weight;
        const BuildStatus status = oracle.status(segment[at].point);
        if (status != BuildStatus::built && (status != BuildStatus::unbuilt || failures.is_hopeless()))
            continue;
        const double yield = status == BuildStatus::built
                                 ? 1 / measuring
                                 : failures.chance_to_build(at) / (measuring + costs.build);
        if (const double worth = yield * entropy(before / whole); worth > best_worth) {
            best_worth = worth;
            best = at;
        }
    }
    return best;
}

std::vector<Point> even_splits(Segment segment, const std::function<BuildStatus(Point)>& status,
                               std::size_t count) {
    // Each free point, with the weight up to it.
    std::vector<std::pair<double, Point>> free;
    double whole = 0;
    for (std::size_t at = 1; at < segment.size(); ++at) {
        whole += segment[at].weight;
        if (at + 1 < segment.size() && status(segment[at].point) == BuildStatus::unbuilt)
            free.emplace_back(whole, segment[at].point);
    }
    std::vector<Point> points;
    for (std::size_t part = 1; part <= count && !free.empty(); ++part) {
        const double target = whole * static_cast<double>(part) / static_cast<double>(count + 1);
        const auto nearest = std::ranges::min_element(
            free, {}, [&](const auto& each) { return std::abs(each.first - target); });
        points.push_back(nearest->second);
        free.erase(nearest);
    }
    return points;
}

bool build_several(Segment segment, Point wanted, Oracle& oracle) {
    if (oracle.builds_at_once() < 2 || oracle.status(wanted) != BuildStatus::unbuilt) return false;
    const std::vector<Point> points =
        even_splits(segment, [&](Point point) { return oracle.status(point); }, oracle.builds_at_once());
    oracle.build_ahead(points);
    for (const Point point : points) oracle.build(point);
    return true;
}

SearchProgress progress_among(const std::vector<Segment>& segments, std::vector<double> chances,
                              const Oracle& oracle) {
    constexpr double most_of_the_chance = 0.9;
    const auto likeliest = [&] { return std::ranges::max_element(chances) - chances.begin(); };
    const Segment steps = segments[likeliest()].subspan(1);
    const PathStep& middle = steps[steps.size() / 2];
    const PathStep& heaviest = *std::ranges::max_element(steps, {}, &PathStep::weight);
    SearchProgress progress{.likeliest = heaviest.weight > middle.weight ? heaviest.point : middle.point};
    for (double covered = 0; covered < most_of_the_chance;) {
        const auto next = likeliest();
        const double chance = std::exchange(chances[next], 0);
        covered += chance;
        progress.halvings += chance * bits_within(segments[next]);
        progress.suspects += suspects_in(segments[next]);
    }
    progress.halvings = std::ceil(progress.halvings - 1e-6);
    progress.builds_left =
        std::ceil(progress.halvings / std::log2(static_cast<double>(oracle.builds_at_once() + 1)));
    return progress;
}

std::vector<Point> first_builds(Segment path, const std::function<BuildStatus(Point)>& status,
                                std::size_t at_once) {
    std::vector<Point> points{path.front().point, path.back().point};
    const auto unbuilt = static_cast<std::size_t>(std::ranges::count(points, BuildStatus::unbuilt, status));
    if (unbuilt > 0 && at_once > unbuilt) append(points, even_splits(path, status, at_once - unbuilt));
    return points;
}

}  // namespace regress::search
