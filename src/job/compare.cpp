#include "job/compare.hpp"

#include <algorithm>
#include <set>

#include "job/job.hpp"
#include "measure/comparison.hpp"
#include "measure/metrics.hpp"
#include "process/shell.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

// Things about the two sides that the user may not have meant.
std::vector<std::string> cautions(const Settings& settings, const Plan& plan) {
    const Planned& first = plan.front();
    const std::string& a = first.subjects.front();
    const std::string& b = first.subjects.back();
    if (a == b && !set_up_differs(settings))
        return {"Both sides are the same, so this measures only the machine's noise."};
    const bool from_outside =
        !first.is_variant() && !settings.harness && first.metrics.front().name != metrics::extracted;
    if (from_outside && plain_words(a).has_value() != plain_words(b).has_value()) {
        return {std::string("Only side ") + (plain_words(a) ? "B" : "A") +
                " needs a shell, whose start counts against it."};
    }
    return {};
}

// Short cases are for a quick look. A GPU's workers are too slow to start for that.
double default_seconds(const Settings& settings, const Plan& plan) {
    std::set<std::pair<std::string, Params>> looks;
    for (const Planned& planned : plan) {
        if (!planned.is_variant() || settings.tag != "short" || !planned.device_model.empty())
            return 60.0 * defaults::minutes;
        looks.emplace(split(planned.id.subject, '/').front(), planned.id.params);
    }
    return static_cast<double>(defaults::short_case_seconds * looks.size());
}

}  // namespace

Report compare(const Settings& settings, Progress& progress) {
    const Plan plan = plan_pairs(settings);
    const std::vector<Side> sides = two_sides(settings);
    const Criteria criteria{.threshold = settings.threshold.value_or(defaults::paired_threshold),
                            .alpha = settings.alpha};
    Report report{.sides = {label_of(sides[0], settings, plan), label_of(sides[1], settings, plan)},
                  .threshold = criteria.threshold,
                  .alpha = criteria.alpha,
                  .notes = cautions(settings, plan),
                  .is_suite = settings.harness.has_value()};

    const std::size_t least_pairs =
        PairedTest::pairs_to_settle(criteria.alpha / static_cast<double>(count_rows(plan)));
    Sampler sampler(
        settings.sampling,
        budget_for(settings, {.runs = defaults::runs_for_each_benchmark * plan.size(),
                              .seconds = default_seconds(settings, plan),
                              .least_runs = 2 * (settings.sampling.warmups + least_pairs) * plan.size()}));
    Stage stage(settings, sampler, progress);
    std::vector<Benchmark> benchmarks;
    std::optional<Comparison> comparison;
    attempt(report, plan, [&] {
        benchmarks = stage.benchmarks(plan, sides);
        comparison.emplace(benchmarks, criteria, sampler.next_seed());
        while (comparison->run_round(sampler, progress)) {
        }
    });
    if (comparison) report.rows = comparison->rows();
    close_report(report, stage, sampler);
    return report;
}

}  // namespace regress
