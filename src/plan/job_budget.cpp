#include "plan/job_budget.hpp"

#include <algorithm>
#include <set>

#include "stats/paired_test.hpp"
#include "util/strings.hpp"

namespace regress::plan {
namespace {

// Short cases are for a quick look. A GPU's workers are too slow to start for that.
double default_seconds(const std::vector<JobPart>& parts) {
    std::set<std::pair<std::string, Params>> looks;
    for (const JobPart& part : parts) {
        for (const Planned& planned : part.plan) {
            if (part.sides.size() < 2 || !planned.is_compiled_in() || part.spec->tag != "short" ||
                !planned.device_model.empty())
                return 60.0 * settings::defaults::minutes;
            looks.emplace(split(planned.id.subject, '/').front(), planned.id.params);
        }
    }
    return static_cast<double>(settings::defaults::short_case_seconds * looks.size());
}

}  // namespace

measure::Budget default_budget(const settings::JobOptions& job, const std::vector<JobPart>& parts) {
    // With fewer on both sides, a rank test can show little.
    constexpr std::size_t least_samples = 10;
    std::size_t rows = 0;
    for (const JobPart& part : parts) rows += count_rows(part.plan);
    const std::size_t least_pairs = stats::PairedTest::pairs_to_settle(job.alpha / static_cast<double>(rows));

    measure::Budget budget{.runs = 0, .seconds = default_seconds(parts)};
    for (const JobPart& part : parts) {
        budget.limits_first_runs = budget.limits_first_runs || part.spec->has_program();
        const std::size_t warmups = part.spec->warmups.value_or(1);
        const std::size_t alone = warmups + job.samples.value_or(least_samples);
        const std::size_t paired = part.sides.size() > 1 ? 2 * (warmups + least_pairs) : 0;
        budget.runs +=
            (settings::defaults::runs_for_each_benchmark + (paired > 0 ? 0 : warmups)) * part.plan.size();
        budget.least_runs += std::max(paired, alone) * part.plan.size();
    }
    return budget;
}

measure::Budget budget_for(const settings::JobOptions& job, measure::Budget by_default) {
    if (!job.max_runs && !job.max_time) {
        by_default.runs = std::max(by_default.runs, by_default.least_runs);
        by_default.limits_first_runs = by_default.limits_first_runs || job.runs_each_once;
        return by_default;
    }
    const measure::Budget unlimited;
    return {job.max_runs.value_or(unlimited.runs), job.max_time.value_or(unlimited.seconds), 0,
            job.runs_each_once || job.max_time};
}

void allot_budget(settings::JobOptions& job, const Report& spent, std::size_t shares) {
    if (auto& runs = job.max_runs) *runs = (*runs - std::min(*runs, spent.runs)) / shares;
    if (auto& seconds = job.max_time)
        *seconds = std::max(*seconds - spent.seconds, 0.0) / static_cast<double>(shares);
}

}  // namespace regress::plan
