#pragma once

#include <functional>
#include <vector>

#include "plan/sides.hpp"

namespace regress::plan {

// What one benchmark spec adds to a job: its benchmarks, and the side or sides to run them on.
struct JobPart {
    const settings::BenchmarkSpec* spec;
    Plan plan;
    std::vector<Side> sides;
};

using PlanFor = std::function<Plan(const settings::BenchmarkSpec&)>;

// A part for each spec, never none. One that has nothing to measure here is left out, with a note unless a
// filter asked for that.
std::vector<JobPart> plan_job(const settings::JobSpec& job, const PlanFor& plan_for,
                              std::vector<std::string>& notes);

// A or B, for all the parts together.
SideLabel label_of(const std::vector<JobPart>& parts, std::size_t side);

}  // namespace regress::plan
