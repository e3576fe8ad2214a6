#include "workflows/bisect/row_lab.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "results/units.hpp"
#include "util/strings.hpp"

namespace regress {

RowLab::RowLab(Workshop& workshop, const Benchmark& benchmark, const Gauge& gauge, const Space& space,
               Progress& progress)
    : workshop_(&workshop), benchmark_(&benchmark), key_(gauge.key), space_(&space), progress_(&progress) {}

Standing RowLab::standing(Point point) const {
    return lacking_.contains(point) ? Standing::unusable : workshop_->standing(point);
}

bool RowLab::build(Point point) {
    // A build can take an hour, and the line that rewrites itself is gone meanwhile.
    if (outlook_.task == Outlook::Task::narrowing && builds_at_once() == 1 && workshop_->must_build(point))
        progress_->step(describe());
    return !lacking_.contains(point) && workshop_->build(point);
}

void RowLab::build_ahead(const std::vector<Point>& points) {
    if (std::ranges::any_of(points, [&](Point point) { return workshop_->must_build(point); }))
        progress_->step(describe());
    workshop_->build_ahead(points);
}

// The search for another row may have run this probe already. Only a confirmation needs pairs of its own.
std::pair<Reading, Reading> RowLab::next_pair(Probe probe) {
    const auto& earlier = workshop_->earlier(probe);
    std::size_t& seen = seen_[probe];
    if (seen < earlier.size() && outlook_.task != Outlook::Task::confirming) return earlier[seen++];
    benchmark_->want({key_});
    auto readings = workshop_->run(probe);
    seen = earlier.size();
    progress_->update([&] { return describe(); });
    return readings;
}

Pair RowLab::run(Probe probe) {
    for (;;) {
        const auto [a, b] = next_pair(probe);
        for (const auto& [point, reading] : {std::pair(probe.a, &a), std::pair(probe.b, &b)}) {
            if (!reading->gaps.contains(key_)) continue;
            lacking_.insert(point);
            workshop_->note_error(point, reading->gaps.at(key_));
            throw Unusable(point);
        }
        if (a.values.contains(key_) && b.values.contains(key_)) return pair_of(a, b, key_);
    }
}

std::string RowLab::describe() const {
    const Costs each = costs();
    const std::string time =
        format_duration(outlook_.builds_left * each.build + outlook_.pairs_left * each.pair);
    if (outlook_.task == Outlook::Task::weighing)
        return fmt::format("about {} to see what is left to explain", time);
    // The name comes last, where a narrow terminal cuts the line.
    const std::string name = title_of(space_->candidate(outlook_.likeliest));
    if (outlook_.task == Outlook::Task::confirming)
        return fmt::format("1 suspect left, about {} to confirm {}", time, name);
    return fmt::format("{} left, about {} to go; likeliest is {}", count_of(outlook_.suspects, "suspect"),
                       time, name);
}

}  // namespace regress
