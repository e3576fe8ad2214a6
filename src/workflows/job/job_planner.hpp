#pragma once

#include <functional>

#include "measure/catalog.hpp"
#include "plan/job_parts.hpp"
#include "util/progress.hpp"

namespace regress::job {

// Plans a job's specs, each from the catalog of its variants. A user's program is built and asked for that.
class JobPlanner {
public:
    using Planner = std::function<plan::Plan(const settings::BenchmarkSpec&, const measure::Catalog&,
                                             process::Executor&)>;

    // Both outlive it.
    JobPlanner(const settings::JobOptions& options, Progress& progress)
        : options_(&options), progress_(&progress) {}

    // The last side's program says what there is. What only one of two sides has is added or removed. A
    // program that fails gives a plan whose row fails.
    plan::Plan plan_of(const settings::BenchmarkSpec& spec, const std::vector<plan::Side>& sides,
                       const Planner& planner);

    // The same for all specs, at their own sides. The report gets the notes, and the builds that it took.
    std::vector<plan::JobPart> plan_parts(std::span<const settings::BenchmarkSpec> specs,
                                          const Planner& planner, Report& report);
    // It refuses a job that has none.
    std::vector<plan::JobPart> plan_job(const settings::JobSpec& job, const Planner& planner, Report& report);

    [[nodiscard]] std::size_t builds() const { return builds_; }

private:
    measure::Catalog catalog_at(const plan::Side& side, const settings::BenchmarkSpec& spec);
    void set_against_first_side(plan::Plan& plan, const settings::BenchmarkSpec& spec,
                                const plan::Side& first, const Planner& planner);

    const settings::JobOptions* options_;
    Progress* progress_;
    std::size_t builds_ = 0;
};

}  // namespace regress::job
