#pragma once

#include <map>
#include <set>
#include <string>

#include "search/lab.hpp"
#include "util/progress.hpp"
#include "workflows/bisect/space.hpp"
#include "workflows/bisect/workshop.hpp"

namespace regress {

// A benchmark's workshop as the search for one of its rows sees it. It tells the user how that is going.
class RowLab : public Lab {
public:
    RowLab(Workshop& workshop, const Benchmark& benchmark, const Gauge& gauge, const Space& space,
           Progress& progress);

    [[nodiscard]] Standing standing(Point point) const override;
    bool build(Point point) override;
    [[nodiscard]] std::size_t builds_at_once() const override { return workshop_->builds_at_once(); }
    void build_ahead(const std::vector<Point>& points) override;
    Pair run(Probe probe) override;
    [[nodiscard]] bool twins(Probe probe) const override { return workshop_->twins(probe); }
    [[nodiscard]] bool timed_out(Probe probe) const override { return workshop_->timed_out(probe); }
    [[nodiscard]] Costs costs() const override { return workshop_->costs(); }
    void show(const Outlook& outlook) override { outlook_ = outlook; }

private:
    std::pair<Reading, Reading> next_pair(Probe probe);
    [[nodiscard]] std::string describe() const;

    Workshop* workshop_;
    const Benchmark* benchmark_;
    std::string key_;
    const Space* space_;
    Progress* progress_;
    Outlook outlook_;
    std::set<Point> lacking_;            // they run, but without this row
    std::map<Probe, std::size_t> seen_;  // how many of the workshop's pairs
};

}  // namespace regress
