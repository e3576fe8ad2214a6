#include "workflows/job/job.hpp"

#include <algorithm>

#include "measure/limits.hpp"
#include "plan/job_parts.hpp"
#include "results/note_kinds.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/job/benchmark_rows.hpp"
#include "workflows/job/explain_row.hpp"
#include "workflows/job/isolated_runner.hpp"

namespace regress::job {
namespace {

measure::SideRunner first_runner(RunnerFactory& factory, const plan::Side& side, const plan::Planned& planned,
                                 const build::BuildTree& tree, const measure::SideRunner* other) {
    measure::SideRunner runner = isolated_runner(factory, side, planned, tree, other);
    // A suite's sides show their benchmarks in order. A GPU's worker is too slow to start for a run that no
    // budget covers.
    const bool must_run =
        factory.spec().rows.harness || (factory.job().options->runs_each_once && !planned.is_slow_to_start);
    if (must_run && runner.runs == 0) factory.job().sampler.try_out(runner, other);
    return runner;
}

std::size_t rows_in(const std::vector<measure::Benchmark>& benchmarks) {
    std::size_t rows = 0;
    for (const measure::Benchmark& benchmark : benchmarks) rows += benchmark.specs.size();
    return rows;
}

}  // namespace

Job::Job(const settings::JobOptions& options, const std::vector<plan::JobPart>& parts, Report& report,
         Progress& progress)
    : options_(&options),
      parts_(&parts),
      report_(&report),
      progress_(&progress),
      context_(options, {.seed = options.seed},
               plan::budget_for(options, plan::default_budget(options, parts)), progress) {
    context_.builder.keep_every_tree();
}

measure::Benchmark Job::ready(const plan::JobPart& part, const plan::Planned& planned, Sides sides) {
    if (!planned.error.empty()) throw Failure(planned.error);
    if (planned.verdict == Verdict::removed) return {.unmeasured = plan::unmeasured_rows({planned}, "")};
    RunnerFactory& factory = factories_.emplace_back(*part.spec, context_);
    if (part.spec->sides.size() == 1) factory.fix_server_lives();
    const bool is_paired = part.sides.size() > 1 && sides == Sides::all && planned.verdict != Verdict::added;
    const plan::Side& first = is_paired ? part.sides.front() : part.sides.back();
    // Both are built before either runs, since one's build may overwrite what the other runs.
    const build::BuildTree first_tree = context_.tree_of(first, planned);
    const build::BuildTree last_tree = context_.tree_of(part.sides.back(), planned);
    measure::SideRunner a = first_runner(factory, first, planned, first_tree, nullptr);

    measure::SideRunner b =
        is_paired ? first_runner(factory, part.sides.back(), planned, last_tree, &a) : measure::SideRunner();
    keep_isolated(a, factory, first, planned, first_tree);
    if (is_paired && part.spec->differences.revision && first_tree.owner() != last_tree.owner() &&
        (plan::commit_of(first) != plan::commit_of(part.sides.back()) || part.sides.back().edits)) {
        const auto setup_at = [&](const plan::Side& side, const build::BuildTree& tree) {
            return build::Setups::key_for(build::build_for(side, planned), tree.top);
        };
        const bool is_unseen = opens_a_change(factory, b, first_tree, last_tree) == false &&
                               setup_at(first, first_tree) == setup_at(part.sides.back(), last_tree);
        opens_no_change_ = is_unseen && opens_no_change_.value_or(true);
    }
    measure::Benchmark benchmark =
        rows_for(planned, is_paired ? std::vector{&a, &b} : std::vector{&a}, factory);
    for (measure::MetricSpec& spec : benchmark.specs) spec.narrows_large_changes = true;
    benchmark.a = std::move(a);
    benchmark.b = std::move(b);
    return benchmark;
}

std::optional<Task> Job::prepare(const plan::JobPart& part, const plan::Planned& planned, Sides sides) {
    std::optional<Task> task = Task{&part, &planned};
    part.spec->lines.blame([&] {
        try {
            task->benchmark = ready(part, planned, sides);
        } catch (const TransientFailure& failure) {
            task->failure.emplace(failure.what());
        } catch (const Failure& failure) {
            task->failure = failure;
        } catch (const NothingToMeasure& nothing) {
            plan::omit(*part.spec, nothing, *report_);
            task.reset();
        }
    });
    return task;
}

void Job::admit(std::optional<Task> task) {
    if (!task) return;
    if (task->failure)
        task->benchmark.unmeasured = plan::unmeasured_rows({*task->planned}, task->failure->what());
    task->is_paired = task->benchmark.b.runner != nullptr;
    std::vector<measure::Benchmark>& list = task->is_paired ? paired_ : alone_;
    task->place = list.size();
    list.push_back(std::move(task->benchmark));
    tasks_.push_back(std::move(*task));
}

void Job::admit_all(const Look& look) {
    for (const plan::JobPart& part : *parts_) {
        for (const plan::Planned& planned : part.plan) {
            std::optional<Task> task;
            try {
                RunnerFactory trials(*part.spec, context_);
                const bool is_looked_at = look && !planned.verdict && planned.error.empty();
                task = prepare(part, planned, is_looked_at ? look(trials, part, planned) : Sides::all);
            } catch (const Failure& failure) {
                task = Task{&part, &planned, {}, failure};
            }
            if (task && !task->failure && part.spec->rows.harness && !options_->runs_each_once)
                measure::SuiteIndex::require_any(task->benchmark.specs, task->benchmark.unmeasured);
            admit(std::move(task));
        }
    }
}

void Job::measure(const JobPolicy& policy) {
    constexpr double share_of_first_gpu = 0.8;
    const auto as_part = [](const Task& task) {
        return plan::JobPart{task.part->spec, {*task.planned}, task.part->sides};
    };
    measure::Sampler& sampler = context_.sampler;
    sampler.budget().set_limits(
        plan::budget_for(*options_, plan::default_budget(*options_, transformed(tasks_, as_part))));

    // The rows of a side alone may be judged against stored numbers, and keep their share of alpha for that.
    const auto paired = static_cast<double>(std::max<std::size_t>(rows_in(paired_), 1));
    stats::Alpha alpha =
        stats::Alpha(options_->alpha).take(paired / (paired + static_cast<double>(rows_in(alone_))));
    process::GpuModels* gpus = options_->executor->gpu_models();
    const bool has_gpus = gpus != nullptr && gpus->are_kept_apart();
    measure::Comparison& comparison = comparison_.emplace(
        paired_, sampler, alpha.take(has_gpus ? share_of_first_gpu : 1), sampler.next_seed());
    measure::Recording& recording = recording_.emplace(alone_, options_->samples.value_or(policy.samples));
    const auto decides = [&](const measure::Comparison::Finding& finding) {
        return finding.verdict == Verdict::regressed && policy.is_decided_by(*finding.test->spec);
    };
    const bool holds_back = policy.share_once_decided < 1 && (options_->max_runs || options_->max_time);
    for (bool is_open = true; is_open;) {
        const bool is_decided = policy.is_decided_by && std::ranges::any_of(comparison.findings(), decides);
        if (is_decided && holds_back && sampler.budget().share_spent() >= policy.share_once_decided) break;
        comparison.set_quiet_rows_aside(is_decided);
        is_open = comparison.run_round(*progress_);
        is_open = recording.run_round(sampler, *progress_) || is_open;
    }
    if (has_gpus) measure_on_other_gpus(*gpus, std::move(alpha));
}

// Their rows are their own.
void Job::measure_on_other_gpus(process::GpuModels& gpus, stats::Alpha alpha) {
    for (std::string model; !paired_.empty() && !(model = gpus.next_model()).empty();) {
        progress_->step("Measuring on the nodes with " + model);
        measure::Comparison& comparison =
            other_gpus_
                .emplace_back(model, measure::Comparison(paired_, context_.sampler, alpha.take(0.5),
                                                         context_.sampler.next_seed()))
                .second;
        report_->notes.add(note::other_gpu(model));
        context_.sampler.node_check().set_aside();
        while (comparison.run_round(*progress_)) {
        }
    }
}

void Job::collect() {
    for (Task& task : tasks_) {
        if (!comparison_ || !recording_) {
            task.rows = plan::unmeasured_rows({*task.planned}, "");
        } else if (!task.is_paired) {
            task.rows = recording_->rows_of(task.place);
            task.answers = alone_[task.place].a.answers;
        } else {
            task.rows = comparison_->rows_of(task.place, &report_->notes);
            check_answers(paired_[task.place].a.answers, paired_[task.place].b.answers, *task.part->spec,
                          task.rows, report_->notes);
        }
        for (const auto& [model, comparison] : other_gpus_) {
            for (Row& row : task.is_paired ? comparison.rows_of(task.place) : std::vector<Row>())
                task.rows.emplace_back(std::move(row)).id.params["gpu"] = model;
        }
        for (Row& row : task.rows) {
            row.benchmark = task.part->spec->label;
            row.side = task.part->spec->side_of_b;
            if (task.planned->verdict == Verdict::added) mark_as_added(row);
        }
        measure::enforce_limits(task.part->spec->rows.limits, task.rows, report_->notes);
        report_->device_models.merge(plan::device_models_of({*task.planned}));
        report_->is_suite = report_->is_suite || task.planned->kind == plan::Subject::suite;
    }
    if (opens_no_change_ == true) report_->cautions.push_back(note::no_change_opened().text());
    if (const std::size_t rows = comparison_ ? comparison_->rows_set_aside() : 0; rows > 0)
        report_->notes.add(note::set_aside(count_of(rows, "row")));
}

void Job::explain(const JobPolicy& policy) {
    std::vector<std::pair<Row*, RowSource>> rows;
    for (Task& task : tasks_) {
        if (!task.is_paired || !is_explained(*task.part->spec, *task.planned) || !comparison_) continue;
        measure::Benchmark& benchmark = paired_[task.place];
        for (std::size_t i = 0; i < benchmark.specs.size(); ++i) {
            Row& row = task.rows[i];
            if (row.verdict == Verdict::regressed || row.result.looks_regressed ||
                (row.verdict == Verdict::improved && policy.explains_improvements))
                rows.emplace_back(
                    &row, RowSource{task.part->spec,
                                    task.planned,
                                    {&task.part->sides.front(), &task.part->sides.back()},
                                    {&benchmark.a, &benchmark.b},
                                    &benchmark,
                                    &benchmark.specs[i],
                                    row.layouts && comparison_->source_of(task.place).varies_layouts()});
        }
    }
    std::ranges::stable_sort(rows, std::greater(), [](const auto& each) { return urgency_of(*each.first); });
    stats::Alpha alpha(options_->alpha);
    std::size_t left = rows.size();
    for (const auto& [row, source] : rows)
        explain_row(*row, source, alpha.take_one_of(left--), context_, *progress_);
}

std::vector<Task> Job::run(const JobPolicy& policy, const std::function<void()>& choose) {
    const auto unless_interrupted = [&](const auto& work) {
        try {
            if (!report_->interrupted) work();
        } catch (const Interrupted&) {
            report_->interrupted = true;
        }
    };
    // The history takes the working tree's results for a commit only if it stays at that commit.
    const plan::JobPart& first = parts_->front();
    if (!first.sides.back().commit && (first.spec->sides.size() == 1 || first.spec->differences.revision))
        report_->commit_at_start = plan::commit_in(options_->folder);
    unless_interrupted([&] {
        std::vector<build::Build> builds;
        for (const plan::JobPart& part : *parts_) {
            for (const plan::Planned& planned : part.plan) {
                for (const plan::Side& side : part.sides) builds.push_back(build::build_for(side, planned));
            }
        }
        context_.builder.make_all(builds);
        choose();
        if (!tasks_.empty()) measure(policy);
    });
    if (report_->interrupted && !comparison_) {
        tasks_.clear();
        for (const plan::JobPart& part : *parts_) {
            for (const plan::Planned& planned : part.plan) tasks_.push_back({&part, &planned});
        }
    }
    collect();
    unless_interrupted([&] { explain(policy); });

    close_report(*report_, context_);
    return std::move(tasks_);
}

}  // namespace regress::job
