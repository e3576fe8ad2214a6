#include "bisect/row_lab.hpp"

#include <fmt/core.h>

#include <utility>

#include "results/units.hpp"
#include "text/strings.hpp"

namespace regress {

RowLab::RowLab(Workshop& workshop, std::string metric, const Space& space, Progress& progress)
    : workshop_(&workshop), metric_(std::move(metric)), space_(&space), progress_(&progress) {}

bool RowLab::build(Point point) {
    // A build can take an hour, and the line that rewrites itself is gone meanwhile.
    if (outlook_.task == Outlook::Task::narrowing && workshop_->must_build(point))
        progress_->step(describe());
    return workshop_->build(point);
}

std::pair<double, double> RowLab::run(Probe probe) {
    const auto [a, b] = workshop_->run(probe);
    progress_->update([&] { return describe(); });
    return {a.values.at(metric_), b.values.at(metric_)};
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
