#pragma once

#include <string>

#include "bisect/space.hpp"
#include "bisect/workshop.hpp"
#include "results/progress.hpp"
#include "search/lab.hpp"

namespace regress {

// A benchmark's workshop as the search for one of its metrics sees it. It tells the user how that is going.
class RowLab : public Lab {
public:
    RowLab(Workshop& workshop, std::string metric, const Space& space, Progress& progress);

    [[nodiscard]] Standing standing(Point point) const override { return workshop_->standing(point); }
    bool build(Point point) override;
    std::pair<double, double> run(Probe probe) override;
    [[nodiscard]] bool twins(Probe probe) const override { return workshop_->twins(probe); }
    [[nodiscard]] bool timed_out(Probe probe) const override { return workshop_->timed_out(probe); }
    [[nodiscard]] Costs costs() const override { return workshop_->costs(); }
    void show(const Outlook& outlook) override { outlook_ = outlook; }

private:
    [[nodiscard]] std::string describe() const;

    Workshop* workshop_;
    std::string metric_;
    const Space* space_;
    Progress* progress_;
    Outlook outlook_;
};

}  // namespace regress
