#include <fmt/core.h>

#include <algorithm>

#include <deque>
#include <set>

#include "measure/comparison.hpp"
#include "measure/layout_check.hpp"
#include "measure/recording.hpp"
#include "plan/job_budget.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/job/benchmark_rows.hpp"
#include "workflows/job/explain_row.hpp"
#include "workflows/job/isolation.hpp"
#include "workflows/job/job.hpp"
#include "workflows/job/same_output.hpp"

namespace regress::job {
namespace {

constexpr double share_of_first_gpu = 0.8;

class JobRun {
public:
    JobRun(const settings::JobOptions& job, const std::vector<plan::JobPart>& parts, const JobPolicy& policy,
           Progress& progress)
        : options_(&job),
          parts_(&parts),
          policy_(&policy),
          progress_(&progress),
          job_(job, {.seed = job.seed}, plan::budget_for(job, plan::default_budget(job, parts)), progress) {
        job_.builder.keep_every_tree();
    }

    void run(Report& report) {
        // The history takes the working tree's results for a commit only if it stays at that commit.
        const settings::BenchmarkSpec& first = *parts_->front().spec;
        if (!parts_->front().sides.back().commit && (first.sides.size() == 1 || first.differences.revision))
            report.commit_at_start = plan::commit_in(options_->folder);
        try {
            build_all();
            for (const plan::JobPart& part : *parts_) part.spec->options.blame([&] { prepare(part); });
            if (refusal_ && ranges_.empty()) std::rethrow_exception(refusal_);
            measure();
            measure_on_other_gpus();
        } catch (const Interrupted&) {
            report.interrupted = true;
        }
        if (layout_check_ && recording_) {
            collect(layout_check_->rows(), recording_->rows(), report);
            append(report.notes, layout_check_->notes());
            if (const std::size_t rows = comparison_ ? comparison_->rows_set_aside() : 0; rows > 0)
                report.notes.push_back(
                    fmt::format("The gate had to fail, so {} that looked unchanged got no more runs. regress "
                                "compare judges them all.",
                                count_of(rows, "row")));
            if (!report.interrupted) explain(report);
            collect_other_gpus(report);
        } else {
            collect_nothing(report);
        }
        const plan::JobPart& part = parts_->front();
        report.kept_builds = {
            job_.builder.kept_folder(build::build_for(part.sides.front(), part.plan.front())),
            job_.builder.kept_folder(build::build_for(part.sides.back(), part.plan.front()))};
        close_report(report, job_);
    }

private:
    // The rows of one benchmark, in one of the two lists.
    struct RowRange {
        const plan::JobPart* part;
        const plan::Planned* planned;
        bool is_paired;
        std::size_t rows;
    };

    void build_all() {
        std::vector<build::Build> builds;
        for (const plan::JobPart& part : *parts_) {
            for (const plan::Planned& planned : part.plan) {
                for (const plan::Side& side : part.sides) builds.push_back(build::build_for(side, planned));
            }
        }
        job_.builder.make_all(builds);
    }

    // Their rows are their own. The first model has four fifths of alpha, and each other half of what is
    // left.
    void measure_on_other_gpus() {
        process::Executor& executor = *options_->executor;
        double alpha = options_->alpha * (1 - share_of_first_gpu);
        for (std::string model; !paired_.empty() && !(model = executor.next_gpu()).empty();) {
            progress_->step("Measuring on the nodes with " + model);
            alpha /= 2;
            measure::Comparison& comparison =
                other_gpus_
                    .emplace_back(model,
                                  measure::Comparison(paired_, {.alpha = alpha}, job_.sampler.next_seed()))
                    .second;
            job_.sampler.node_check().set_aside();
            while (comparison.run_round(job_.sampler, *progress_)) {
            }
        }
    }

    void prepare(const plan::JobPart& part) {
        RunnerFactory& factory = factories_.emplace_back(*part.spec, job_);
        for (const plan::Planned& planned : part.plan) {
            try {
                measure::Benchmark benchmark = ready(factory, part, planned);
                const bool is_paired = benchmark.b.runner != nullptr;
                ranges_.push_back(
                    {&part, &planned, is_paired, benchmark.specs.size() + benchmark.unmeasured.size()});
                (is_paired ? paired_ : alone_).push_back(std::move(benchmark));
            } catch (const NothingToMeasure&) {
                refusal_ = std::current_exception();
            }
        }
    }

    // In a gate every benchmark runs at least once, whatever the budget. A GPU's worker is too slow to start
    // for that.
    measure::SideRunner first_runner(RunnerFactory& factory, const plan::Side& side,
                                     const plan::Planned& planned, const build::BuildTree& tree,
                                     const measure::SideRunner* other) {
        measure::SideRunner runner = isolated_runner(factory, side, planned, tree, other);
        // A suite's sides show their benchmarks in order.
        const bool must_run = factory.spec().rows.harness || (options_->is_gate && !planned.is_slow_to_start);
        if (must_run && runner.runs == 0) job_.sampler.try_out(runner, other);
        return runner;
    }

    measure::Benchmark ready(RunnerFactory& factory, const plan::JobPart& part,
                             const plan::Planned& planned) {
        if (planned.verdict || !planned.error.empty())
            return {.unmeasured = plan::unmeasured_rows({planned}, planned.error)};
        try {
            RunnerFactory trials(*part.spec, job_);
            const bool is_b_alone = policy_->inspect && !policy_->inspect(trials, part, planned);
            const bool is_paired = part.sides.size() > 1 && !is_b_alone;
            const plan::Side& first = is_paired ? part.sides.front() : part.sides.back();
            // Both are built before either runs, since one's build may overwrite what the other runs.
            const build::BuildTree first_tree = job_.tree_of(first, planned);
            const build::BuildTree last_tree = job_.tree_of(part.sides.back(), planned);
            measure::SideRunner a = first_runner(factory, first, planned, first_tree, nullptr);
            const std::size_t cures = factory.search_paths().size();
            measure::SideRunner b = is_paired
                                        ? first_runner(factory, part.sides.back(), planned, last_tree, &a)
                                        : measure::SideRunner();
            if (factory.search_paths().size() > cures)
                a.runner = factory.side_runner(first, planned, first_tree).runner;
            measure::Benchmark benchmark =
                rows_for(planned, is_paired ? std::vector{&a, &b} : std::vector{&a}, factory);
            benchmark.a = std::move(a);
            benchmark.b = std::move(b);
            return benchmark;
        } catch (const Failure& failure) {
            return {.unmeasured = plan::unmeasured_rows({planned}, failure.what())};
        }
    }

    void measure() {
        const auto rows_in = [](const std::vector<measure::Benchmark>& benchmarks) {
            double specs = 0;
            for (const measure::Benchmark& benchmark : benchmarks)
                specs += static_cast<double>(benchmark.specs.size());
            return specs;
        };
        const double paired = std::max(rows_in(paired_), 1.0);
        measure::Comparison& comparison = comparison_.emplace(
            paired_,
            stats::TestParams{.alpha = (options_->executor->minds_gpus() ? share_of_first_gpu : 1) *
                                       options_->alpha * paired / (paired + rows_in(alone_)),
                              .narrows_large_changes = true},
            job_.sampler.next_seed());
        measure::LayoutCheck& layout_check = layout_check_.emplace(
            comparison, paired_, measure::LayoutCheck::runs_of(paired_, job_.sampler), job_.padding.next());
        measure::Recording& recording =
            recording_.emplace(alone_, options_->samples.value_or(policy_->samples));
        const bool holds_back =
            policy_->share_after_regression < 1 && (options_->max_runs || options_->max_time);
        for (bool is_open = true; is_open;) {
            if (policy_->is_decided_by_a_regression)
                comparison.set_quiet_rows_aside(layout_check.has_regression(options_->waivers));
            is_open = comparison.run_round(job_.sampler, *progress_);
            is_open = layout_check.run_round(*progress_) || is_open;
            is_open = recording.run_round(job_.sampler, *progress_) || is_open;
            if (holds_back && job_.sampler.budget().share_spent() >= policy_->share_after_regression &&
                layout_check.has_regression(options_->waivers))
                return;
        }
    }

    void collect(std::vector<Row> paired, std::vector<Row> alone, Report& report) const {
        auto next_paired = paired.begin();
        auto next_alone = alone.begin();
        auto benchmark = paired_.begin();
        for (const RowRange& range : ranges_) {
            for (std::size_t i = 0; i < range.rows; ++i) {
                Row& row =
                    report.rows.emplace_back(std::move(*(range.is_paired ? next_paired : next_alone)++));
                row.benchmark = range.part->spec->label;
                row.side = range.part->spec->side_of_b;
                if (!row.verdict && row.a && row.a->samples.empty()) row.verdict = Verdict::inconclusive;
            }
            if (range.is_paired)
                check_outputs(*benchmark++, range.part->spec->rows.same_output,
                              std::span(report.rows).last(range.rows), report.notes);
        }
        for (const plan::JobPart& part : *parts_) {
            report.device_models.merge(plan::device_models_of(part.plan));
            report.is_suite = report.is_suite || part.spec->rows.harness;
        }
    }

    [[nodiscard]] bool is_to_explain(const Row& row, const RowRange& range) const {
        return range.part->spec->rows.explain &&
               (row.verdict == Verdict::regressed || row.result.looks_regressed ||
                (row.verdict == Verdict::improved && !options_->is_gate));
    }

    std::vector<std::pair<Row*, RowSource>> rows_to_explain(Report& report) {
        std::vector<std::pair<Row*, RowSource>> rows;
        std::size_t first_row = 0;
        auto benchmark = paired_.begin();
        for (const RowRange& range : ranges_) {
            const std::vector<plan::Side>& sides = range.part->sides;
            for (std::size_t i = 0; range.is_paired && i < benchmark->specs.size(); ++i) {
                if (Row& row = report.rows[first_row + i]; is_to_explain(row, range))
                    rows.emplace_back(&row, RowSource{range.part->spec,
                                                      range.planned,
                                                      {&sides.front(), &sides.back()},
                                                      {&benchmark->a, &benchmark->b},
                                                      &*benchmark,
                                                      &benchmark->specs[i]});
            }
            first_row += range.rows;
            if (range.is_paired) ++benchmark;
        }
        return rows;
    }

    void explain(Report& report) {
        std::vector<std::pair<Row*, RowSource>> rows = rows_to_explain(report);
        std::ranges::stable_sort(rows, std::greater(),
                                 [](const auto& each) { return urgency_of(*each.first); });
        try {
            for (const auto& [row, source] : rows)
                explain_row(*row, source, options_->alpha / static_cast<double>(rows.size()), job_,
                            *progress_);
        } catch (const Interrupted&) {
            report.interrupted = true;
        }
    }

    void collect_other_gpus(Report& report) const {
        for (const auto& [model, comparison] : other_gpus_) {
            const std::vector<Row> rows = comparison.rows();
            auto next = rows.begin();
            for (const RowRange& range : ranges_) {
                for (std::size_t i = 0; range.is_paired && i < range.rows; ++i) {
                    Row& row = report.rows.emplace_back(*next++);
                    row.benchmark = range.part->spec->label;
                    row.id.params["gpu"] = model;
                }
            }
            report.notes.push_back(fmt::format("Nodes with another GPU, {}, have rows of their own.", model));
        }
    }

    void collect_nothing(Report& report) const {
        for (const plan::JobPart& part : *parts_) {
            for (Row& row : plan::unmeasured_rows(part.plan, "")) {
                row.benchmark = part.spec->label;
                row.side = part.spec->side_of_b;
                report.rows.push_back(std::move(row));
            }
        }
    }

    const settings::JobOptions* options_;
    const std::vector<plan::JobPart>* parts_;
    const JobPolicy* policy_;
    Progress* progress_;
    JobContext job_;
    std::deque<RunnerFactory> factories_;
    std::vector<measure::Benchmark> paired_;
    std::vector<measure::Benchmark> alone_;
    std::vector<RowRange> ranges_;
    std::optional<measure::Comparison> comparison_;
    std::optional<measure::LayoutCheck> layout_check_;
    std::optional<measure::Recording> recording_;
    std::deque<std::pair<std::string, measure::Comparison>> other_gpus_;

    std::exception_ptr refusal_;  // of a suite in which the filter matched nothing
};

}  // namespace

void run_job(const settings::JobOptions& job, const std::vector<plan::JobPart>& parts,
             const JobPolicy& policy, Report& report, Progress& progress) {
    JobRun(job, parts, policy, progress).run(report);
}

}  // namespace regress::job
