#include "workflows/ci/against_base.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include "build/build_tree.hpp"
#include "measure/catalog.hpp"
#include "measure/metrics.hpp"
#include "results/units.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/baseline/programs.hpp"
#include "workflows/ci/config_diff.hpp"
#include "workflows/job/isolation.hpp"
#include "workflows/job/job_planner.hpp"

namespace regress::ci {

namespace {

// A run that hangs, or that reaches the other side's code, is no answer to that.
bool can_run(job::RunnerFactory& factory, const plan::Side& side, const plan::Planned& planned) {
    const build::BuildTree tree = factory.job().tree_of(side, planned);
    try {
        measure::SideRunner runner = job::isolated_runner(factory, side, planned, tree);
        if (runner.runs == 0) factory.job().sampler.try_out(runner);
        return true;
    } catch (const TransientFailure&) {
        throw;
    } catch (const Failure&) {
        return false;
    }
}

// Whether the base lacks a file that the command names in the branch, and cannot do without it.
bool is_new_in_branch(job::RunnerFactory& factory, const plan::JobPart& part, const plan::Planned& planned) {
    const plan::Side& base = part.sides.front();
    const build::BuildTree before = factory.job().tree_of(base, planned);
    const build::BuildTree after = factory.job().tree_of(part.sides.back(), planned);
    const auto is_new = [&](const fs::path& file) {
        const auto lacks_it = [&](const fs::path& from, const fs::path& to) {
            return lies_in(file, from) && !fs::exists(to / file.lexically_relative(from));
        };
        return lacks_it(after.top, before.top) || lacks_it(after.prefix, before.prefix);
    };
    if (std::ranges::none_of(baseline::files_named(job::command_of(part.sides.back(), planned, after)),
                             is_new))
        return false;
    return !can_run(factory, base, planned);
}

bool is_same_setting(const BenchmarkId& a, const BenchmarkId& b) {
    return a.case_name == b.case_name && a.device == b.device && a.params == b.params;
}

bool give_comparable_values(const settings::BenchmarkSpec& a, const settings::BenchmarkSpec& b) {
    const auto kind_of = [](const settings::BenchmarkSpec& spec) {
        const settings::SideSpec& side = spec.sides.front();
        const auto kind_of_value = [](const settings::ExtractSpec& each) {
            return std::pair(each.metric, seconds_in(each.unit) ? "s" : each.unit);
        };
        return std::tuple(side.commands.size(), spec.rows.harness.has_value(),
                          transformed(side.extracts, kind_of_value));
    };
    return a.variants.empty() && b.variants.empty() && kind_of(a) == kind_of(b);
}

[[noreturn]] void leave_out() {
    throw NothingToMeasure({option::run, "nothing is left to measure"});
}

}  // namespace

BaseComparison::BaseComparison(Base base, const settings::JobSpec& job,
                               std::optional<std::vector<settings::BenchmarkSpec>> then)
    : base_(std::move(base)), job_{job.options}, then_(std::move(then)), report_(job::report_for(job)) {
    for (settings::BenchmarkSpec spec : job.benchmarks) {
        const std::string label = spec.label;
        if (const settings::BenchmarkSpec* old = earlier(label);
            old != nullptr && !old->sides.front().build.command.empty())
            build_like(old->sides.front(), spec.sides.front());
        add(std::move(spec), Definition::today, label);
    }
    for (const settings::BenchmarkSpec& now : job.benchmarks) {
        if (const settings::BenchmarkSpec* old = earlier(now.label)) add_earlier_definitions(*old, now);
    }
}

const settings::BenchmarkSpec* BaseComparison::earlier(const std::string& label) const {
    if (!then_) return nullptr;
    const auto found = std::ranges::find(*then_, label, &settings::BenchmarkSpec::label);
    return found != then_->end() ? &*found : nullptr;
}

void BaseComparison::add(settings::BenchmarkSpec spec, Definition definition, const std::string& label) {
    if (definition != Definition::today)
        spec.label += definition == Definition::base ? "/base-definition" : "/own-definitions";
    spec.sides.front().revision = base_.commit.id;
    spec.differences.revision = true;
    spec.differences.build = spec.sides.front().build.command != spec.sides.back().build.command;
    origins_.emplace(spec.label, Origin{definition, label});
    job_.benchmarks.push_back(std::move(spec));
}

void BaseComparison::add_earlier_definitions(const settings::BenchmarkSpec& then,
                                             const settings::BenchmarkSpec& now) {
    constexpr double usual = settings::defaults::paired_threshold;
    if (now.rows.threshold.share.value_or(usual) > then.rows.threshold.share.value_or(usual))
        report_.notes.push_back(fmt::format("This branch raises the threshold of {} from {} to {}.",
                                            now.label,
                                            format_percent(then.rows.threshold.share.value_or(usual)),
                                            format_percent(now.rows.threshold.share.value_or(usual))));
    if (now.rows.threshold.amounts != then.rows.threshold.amounts)
        report_.notes.push_back(
            fmt::format("This branch changes the time or size in the threshold of {}.", now.label));
    const bool redefined = is_redefined(then, now);
    if (!redefined && !is_reselected(then, now)) return;

    settings::BenchmarkSpec old = then;
    old.rows.threshold = now.rows.threshold;
    old.rows.thresholds = now.rows.thresholds;
    build_like(now.sides.back(), old.sides.back());
    if (old.sides.front().build.command.empty()) build_like(now.sides.front(), old.sides.front());
    // A waiver for the benchmark also covers the names below it.
    const auto named = [&](settings::BenchmarkSpec spec, const char* suffix) {
        if (redefined && spec.variants.empty()) spec.name = then.label + suffix;
        return spec;
    };
    add(named(old, "/base-definition"), Definition::base, now.label);
    if (!redefined) return;
    report_.notes.push_back(fmt::format(
        "This branch changes the definition of {}, so the base's definition was tried too.", now.label));
    if (!give_comparable_values(then, now)) return;
    old.sides.back() = now.sides.back();
    old.params.insert(now.params.begin(), now.params.end());
    old.differences.command = true;
    add(named(old, "/own-definitions"), Definition::own, now.label);
}

// For a benchmark that has only had its choice of rows changed.
void BaseComparison::drop_what_today_covers(plan::JobPart& part) const {
    const std::string& label = origins_.at(part.spec->label).label;
    const auto today =
        std::ranges::find_if(parts_, [&](const plan::JobPart& each) { return each.spec->label == label; });
    if (today == parts_.end() || is_redefined(*part.spec, *today->spec)) return;
    const std::optional<Regex>& filter = today->spec->rows.filter;
    const bool is_suite_narrowed =
        part.spec->rows.harness && filter &&
        part.spec->definition.all(option::filter) != today->spec->definition.all(option::filter);
    for (plan::Planned& planned : part.plan) {
        const auto same = std::ranges::find(today->plan, planned.id, &plan::Planned::id);
        if (same == today->plan.end()) continue;
        if (is_suite_narrowed) {
            planned.measured_elsewhere = filter;
        } else {
            std::erase_if(planned.metrics,
                          [&](const Metric& metric) { return contains(same->metrics, metric); });
            planned.subjects.resize(planned.metrics.empty() ? 0 : planned.subjects.size());
        }
    }
    std::erase_if(part.plan, [](const plan::Planned& planned) { return planned.subjects.empty(); });
}

void BaseComparison::plan_all(Progress& progress) {
    const auto plan_for = [&](const settings::BenchmarkSpec& spec, const measure::Catalog& catalog,
                              process::Executor& executor) {
        if (origins_.at(spec.label).definition == Definition::today)
            return plan::plan_pairs(spec, catalog, executor);
        try {
            return plan::plan_pairs(spec, catalog, executor);
        } catch (const UsageError& error) {
            report_.add_note(fmt::format("The base's definition of {} cannot be measured: {}.",
                                         origins_.at(spec.label).label, error.what()));
            return plan::Plan();
        }
    };
    parts_ = job::JobPlanner(job_.options, progress).plan_job(job_, plan_for, report_);
    for (plan::JobPart& part : parts_) {
        part.sides.front().revision = base_.description;
        if (origins_.at(part.spec->label).definition == Definition::base) drop_what_today_covers(part);
    }
    std::erase_if(parts_, [](const plan::JobPart& part) { return part.plan.empty(); });
    if (parts_.empty()) leave_out();
}

void BaseComparison::add_removed(const BenchmarkId& id, const Metric& metric, const std::string& label) {
    removed_.push_back({.id = id, .metric = metric, .verdict = Verdict::removed, .benchmark = label});
}

void BaseComparison::inspect_base_definition(job::RunnerFactory& factory, const plan::JobPart& part,
                                             const plan::Planned& planned) {
    const std::string& label = origins_.at(part.spec->label).label;
    if (can_run(factory, part.sides.back(), planned)) return;
    gone_from_branch_.insert(label);
    const auto is_todays = [&](const plan::JobPart& each) {
        return each.spec->label == label && std::ranges::any_of(each.plan, [&](const plan::Planned& other) {
                   return is_same_setting(other.id, planned.id);
               });
    };
    const bool is_measured_otherwise = new_in_branch_.contains(label)
                                           ? origins_.contains(label + "/own-definitions")
                                           : std::ranges::any_of(parts_, is_todays);
    if (is_measured_otherwise) {
        report_.add_note(fmt::format("This branch cannot run the base's definition of {}.", label));
    } else {
        add_removed(planned.id,
                    planned.metrics.empty() ? metrics::of_any_process().front() : planned.metrics.front(),
                    label);
    }
    leave_out();
}

// The parts come in this order: today's, and then for each benchmark the base's definition and the sides'
// own.
bool BaseComparison::inspect(job::RunnerFactory& factory, const plan::JobPart& part,
                             const plan::Planned& planned) {
    const auto& [definition, label] = origins_.at(part.spec->label);
    if (definition == Definition::base) inspect_base_definition(factory, part, planned);
    // As after a script has been renamed, no one command runs on both sides.
    if (definition == Definition::own &&
        !(new_in_branch_.contains(label) && gone_from_branch_.contains(label)))
        leave_out();
    if (definition != Definition::today) return true;
    if ((then_ && earlier(label) == nullptr) || is_new_in_branch(factory, part, planned)) {
        new_in_branch_.insert(label);
        return false;
    }
    return true;
}

Report BaseComparison::run(bool asks_for_all, bool will_bisect, Progress& progress) {
    plan_all(progress);
    std::vector<plan::JobPart> named{parts_.front()};
    std::ranges::copy_if(std::span(parts_).subspan(1), std::back_inserter(named),
                         [&](const plan::JobPart& part) {
                             return origins_.at(part.spec->label).definition == Definition::today;
                         });
    report_.sides = {plan::label_of(named, 0), plan::label_of(named, 1)};
    // A new benchmark has only to show that it runs.
    constexpr std::size_t samples_of_added = 5;
    job::run_job(
        job_.options, parts_,
        {samples_of_added, will_bisect ? 0.5 : 1, std::bind_front(&BaseComparison::inspect, this), true},
        report_, progress);
    for (Row& row : report_.rows) {
        const Origin& origin = origins_.at(row.benchmark);
        if (origin.definition == Definition::base &&
            row.id.subject.find("/base-definition") == std::string::npos)
            report_.add_note(
                fmt::format("This branch changes the definition of {}. The rows that the base's definition "
                            "has were measured too.",
                            origin.label));
        if (!row.a || row.b || row.verdict == Verdict::removed || row.verdict == Verdict::failed) continue;
        std::swap(row.a, row.b);
        row.verdict = Verdict::added;
    }
    for (const settings::BenchmarkSpec& old : then_.value_or(std::vector<settings::BenchmarkSpec>())) {
        if (asks_for_all && !origins_.contains(old.label))
            add_removed({old.label}, metrics::of_any_process().front(), old.label);
    }
    append(report_.rows, removed_);
    return std::move(report_);
}

}  // namespace regress::ci
