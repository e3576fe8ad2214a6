#include "workflows/job/job_planner.hpp"

#include "build/builder.hpp"
#include "measure/catalog.hpp"
#include "util/ranges.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::job {

measure::Catalog JobPlanner::catalog_at(const plan::Side& side, const settings::BenchmarkSpec& spec) {
    constexpr double usual_timeout = 300;
    // Any values of the parameters will do for a list.
    plan::Planned any;
    for (const auto& [name, values] : spec.params) any.id.params[name] = values.front();

    build::Builder builder(*options_, *progress_);
    const build::BuildTree tree = builder.tree_for(build::build_for(side, any));
    if (const build::BuildCache* cache = builder.cache_if_open()) builds_ += cache->builds();

    measure::Catalog catalog;
    process::Executor& executor = *options_->executor;
    executor.spread(1, [&](std::size_t, process::Slot& slot) {
        catalog =
            measure::ask_for_catalog(program_command(*side.spec, build::placeholders_of(side, any.id), tree),
                                     plan::naming(fmt::format("'{}'", side.spec->program), side), slot,
                                     spec.timeout.value_or(usual_timeout));
    });
    if (catalog.back_ends.size() > 1 && executor.gpu_models() != nullptr)
        executor.gpu_models()->keep_to_one();
    catalog.lists_devices = true;
    return catalog;
}

void JobPlanner::set_against_first_side(plan::Plan& plan, const settings::BenchmarkSpec& spec,
                                        const plan::Side& first, const Planner& planner) {
    plan::Plan earlier;
    try {
        earlier = planner(spec, catalog_at(first, spec), *options_->executor);
    } catch (const Failure&) {
        return;  // its runs will say how
    } catch (const OptionError&) {
        earlier.clear();  // it has nothing of what was asked for
    }
    const auto is_in = [](const plan::Plan& others, const plan::Planned& planned) {
        return contains(others, planned.id, &plan::Planned::id);
    };
    for (plan::Planned& planned : plan) {
        if (!is_in(earlier, planned)) planned.verdict = Verdict::added;
    }
    for (plan::Planned& planned : earlier) {
        planned.verdict = Verdict::removed;
        if (!is_in(plan, planned)) plan.push_back(std::move(planned));
    }
}

plan::Plan JobPlanner::plan_of(const settings::BenchmarkSpec& spec, const std::vector<plan::Side>& sides,
                               const Planner& planner) {
    if (!spec.has_program())
        return planner(spec, spec.variants.empty() ? measure::Catalog() : measure::own_catalog(),
                       *options_->executor);

    plan::Plan plan;
    try {
        plan = planner(spec, catalog_at(sides.back(), spec), *options_->executor);
    } catch (const Failure& failure) {
        const std::string& program = sides.back().spec->program;
        return {{.id = {program},
                 .metrics = {{metrics::wall, "s"}},
                 .subjects = {"the variants"},
                 .error = failure.what()}};
    }
    const settings::SideDifferences& differ = spec.differences;
    const bool are_same_variants = std::ranges::all_of(
        plan, [](const plan::Planned& each) { return each.subjects.front() == each.subjects.back(); });
    if (sides.size() > 1 && are_same_variants && (differ.revision || differ.build || differ.program))
        set_against_first_side(plan, spec, sides.front(), planner);
    return plan;
}

std::vector<plan::JobPart> JobPlanner::plan_job(const settings::JobSpec& job, const Planner& planner,
                                                Report& report) {
    std::vector<plan::JobPart> parts = plan_parts(job.benchmarks, planner, report);
    if (parts.empty()) plan::reject_empty(job.benchmarks, report);
    return parts;
}

std::vector<plan::JobPart> JobPlanner::plan_parts(std::span<const settings::BenchmarkSpec> specs,
                                                  const Planner& planner, Report& report) {
    const auto plan_for = [&](const settings::BenchmarkSpec& spec) {
        return plan_of(spec, spec.has_program() ? plan::sides_of(spec) : std::vector<plan::Side>(), planner);
    };
    std::vector<plan::JobPart> parts = plan::plan_parts(specs, plan_for, report);
    report.builds += std::exchange(builds_, 0);
    return parts;
}

}  // namespace regress::job
