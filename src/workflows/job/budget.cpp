#include "workflows/job/budget.hpp"

#include <algorithm>
#include <set>

#include "stats/paired_test.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

// Short cases are for a quick look. A GPU's workers are too slow to start for that.
double default_seconds(const std::vector<BenchmarkPlan>& tasks) {
    std::set<std::pair<std::string, Params>> looks;
    for (const BenchmarkPlan& task : tasks) {
        for (const Planned& planned : task.plan) {
            if (task.sides.size() < 2 || !planned.is_variant() || task.settings->tag != "short" ||
                !planned.device_model.empty())
                return 60.0 * defaults::minutes;
            looks.emplace(split(planned.id.subject, '/').front(), planned.id.params);
        }
    }
    return static_cast<double>(defaults::short_case_seconds * looks.size());
}

}  // namespace

Budget default_budget(const std::vector<BenchmarkPlan>& tasks) {
    // With fewer on both sides, a rank test can show little.
    constexpr std::size_t least_samples = 10;
    std::size_t rows = 0;
    for (const BenchmarkPlan& task : tasks) rows += count_rows(task.plan);
    const Settings& shared = *tasks.front().settings;
    const std::size_t least_pairs = PairedTest::pairs_to_settle(shared.alpha / static_cast<double>(rows));

    Budget budget{.runs = 0, .seconds = default_seconds(tasks)};
    for (const BenchmarkPlan& task : tasks) {
        const std::size_t warmups = task.settings->sampling.warmups;
        const std::size_t alone = warmups + shared.samples.value_or(least_samples);
        const std::size_t paired = task.sides.size() > 1 ? 2 * (warmups + least_pairs) : 0;
        budget.runs += (defaults::runs_for_each_benchmark + (paired > 0 ? 0 : warmups)) * task.plan.size();
        budget.least_runs += std::max(paired, alone) * task.plan.size();
    }
    return budget;
}

Budget budget_for(const Settings& settings, Budget by_default) {
    if (!settings.max_runs && !settings.max_time) {
        by_default.runs = std::max(by_default.runs, by_default.least_runs);
        return by_default;
    }
    const Budget unlimited;
    return {settings.max_runs.value_or(unlimited.runs), settings.max_time.value_or(unlimited.seconds)};
}

void allot_budget(Settings& settings, const Report& spent, std::size_t parts) {
    if (auto& runs = settings.max_runs) *runs = (*runs - std::min(*runs, spent.runs)) / parts;
    if (auto& seconds = settings.max_time)
        *seconds = std::max(*seconds - spent.seconds, 0.0) / static_cast<double>(parts);
}

}  // namespace regress
