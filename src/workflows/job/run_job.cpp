#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "measure/comparison.hpp"
#include "measure/recording.hpp"
#include "util/errors.hpp"
#include "util/strings.hpp"
#include "workflows/job/budget.hpp"
#include "workflows/job/job.hpp"

namespace regress {
namespace {

constexpr double share_of_first_gpu = 0.8;

class JobRun {
public:
    JobRun(const std::vector<BenchmarkPlan>& tasks, Progress& progress)
        : tasks_(&tasks),
          shared_(tasks.front().settings),
          progress_(&progress),
          sampler_(shared_->sampling, budget_for(*shared_, default_budget(tasks))),
          builder_(*shared_, progress) {}

    void run(const JobLimits& limits, Report& report) {
        try {
            build_all();
            for (const BenchmarkPlan& task : *tasks_) task.settings->origin.blame([&] { prepare(task); });
            if (refusal_ && ranges_.empty()) std::rethrow_exception(refusal_);
            measure(limits);
            measure_on_other_gpus();
        } catch (const Interrupted&) {
            report.interrupted = true;
        }
        if (comparison_ && recording_) {
            collect(comparison_->rows(), recording_->rows(), report);
            collect_other_gpus(report);
        } else {
            collect_nothing(report);
        }
        close_report(report, builder_, sampler_);
    }

private:
    // The rows of one benchmark, in one of the two lists.
    struct RowRange {
        const BenchmarkPlan* task;
        bool is_paired;
        std::size_t rows;
    };

    void build_all() {
        std::vector<Build> builds;
        for (const BenchmarkPlan& task : *tasks_) {
            const RunnerFactory factory(*task.settings, sampler_, builder_);
            for (const Planned& planned : task.plan) {
                for (const Side& side : task.sides) builds.push_back(factory.build_for(side, planned));
            }
        }
        builder_.make_all(builds);
    }

    // Their rows are their own. The first model has four fifths of alpha, and each other half of what is
    // left.
    void measure_on_other_gpus() {
        Executor& executor = *shared_->executor;
        double alpha = shared_->alpha * (1 - share_of_first_gpu);
        for (std::string model; !paired_.empty() && !(model = executor.next_gpu()).empty();) {
            progress_->step("Measuring on the nodes with " + model);
            alpha /= 2;
            Comparison& comparison =
                other_gpus_.emplace_back(model, Comparison(paired_, {.alpha = alpha}, sampler_.next_seed()))
                    .second;
            sampler_.node_check().set_aside();
            while (comparison.run_round(sampler_, *progress_)) {
            }
        }
    }

    void prepare(const BenchmarkPlan& task) {
        RunnerFactory& factory = factories_.emplace_back(*task.settings, sampler_, builder_);
        for (const Planned& planned : task.plan) {
            try {
                Benchmark benchmark = ready(factory, task, planned);
                const bool is_paired = benchmark.b.runner != nullptr;
                ranges_.push_back({&task, is_paired, benchmark.specs.size() + benchmark.unmeasured.size()});
                (is_paired ? paired_ : alone_).push_back(std::move(benchmark));
            } catch (const NothingToMeasure&) {
                refusal_ = std::current_exception();
            }
        }
    }

    Benchmark ready(RunnerFactory& factory, const BenchmarkPlan& task, const Planned& planned) {
        try {
            // A checkout or build that came to grief by chance is not tried again for each benchmark.
            if (!transient_failure_.empty()) throw Failure(transient_failure_);
            RunnerFactory trials(*task.settings, sampler_, builder_);
            const bool is_b_alone = task.inspect && !task.inspect(trials, task, planned);
            return factory.benchmark(planned, is_b_alone ? std::vector{task.sides.back()} : task.sides);
        } catch (const Failure& failure) {
            if (dynamic_cast<const TransientFailure*>(&failure) != nullptr)
                transient_failure_ = failure.what();
            return {.unmeasured = unmeasured_rows(planned, failure.what())};
        }
    }

    void measure(const JobLimits& limits) {
        const auto rows_in = [](const std::vector<Benchmark>& benchmarks) {
            double specs = 0;
            for (const Benchmark& benchmark : benchmarks)
                specs += static_cast<double>(benchmark.specs.size());
            return specs;
        };
        const double paired = std::max(rows_in(paired_), 1.0);
        Comparison& comparison = comparison_.emplace(
            paired_,
            TestParams{.alpha = (shared_->executor->minds_gpus() ? share_of_first_gpu : 1) * shared_->alpha *
                                paired / (paired + rows_in(alone_))},
            sampler_.next_seed());
        Recording& recording = recording_.emplace(alone_, limits.samples);
        const bool holds_back = limits.share_after_regression < 1 && (shared_->max_runs || shared_->max_time);
        for (bool is_open = true; is_open;) {
            is_open = comparison.run_round(sampler_, *progress_);
            is_open = recording.run_round(sampler_, *progress_) || is_open;
            if (holds_back && sampler_.share_spent() >= limits.share_after_regression &&
                std::ranges::count(comparison.verdicts(), Verdict::regressed) > 0)
                return;
        }
    }

    void collect(std::vector<Row> paired, std::vector<Row> alone, Report& report) const {
        auto next_paired = paired.begin();
        auto next_alone = alone.begin();
        for (const RowRange& range : ranges_) {
            for (std::size_t i = 0; i < range.rows; ++i) {
                Row& row =
                    report.rows.emplace_back(std::move(*(range.is_paired ? next_paired : next_alone)++));
                row.benchmark = range.task->settings->label;
                if (!row.verdict && row.a && row.a->samples.empty()) row.verdict = Verdict::inconclusive;
            }
        }
        for (const BenchmarkPlan& task : *tasks_) {
            report.device_models.merge(device_models_of(task.plan));
            report.is_suite = report.is_suite || task.settings->harness;
        }
    }

    void collect_other_gpus(Report& report) const {
        for (const auto& [model, comparison] : other_gpus_) {
            const std::vector<Row> rows = comparison.rows();
            auto next = rows.begin();
            for (const RowRange& range : ranges_) {
                for (std::size_t i = 0; range.is_paired && i < range.rows; ++i) {
                    Row& row = report.rows.emplace_back(*next++);
                    row.benchmark = range.task->settings->label;
                    row.id.params["gpu"] = model;
                }
            }
            report.notes.push_back(fmt::format("Nodes with another GPU, {}, have rows of their own.", model));
        }
    }

    void collect_nothing(Report& report) const {
        for (const BenchmarkPlan& task : *tasks_) {
            for (const Planned& planned : task.plan) {
                for (const Row& row : unmeasured_rows(planned, ""))
                    report.rows.emplace_back(row).benchmark = task.settings->label;
            }
        }
    }

    const std::vector<BenchmarkPlan>* tasks_;
    const Settings* shared_;
    Progress* progress_;
    Sampler sampler_;
    Builder builder_;
    std::deque<RunnerFactory> factories_;
    std::vector<Benchmark> paired_;
    std::vector<Benchmark> alone_;
    std::vector<RowRange> ranges_;
    std::optional<Comparison> comparison_;
    std::optional<Recording> recording_;
    std::deque<std::pair<std::string, Comparison>> other_gpus_;
    std::string transient_failure_;
    std::exception_ptr refusal_;  // of a suite in which the filter matched nothing
};

}  // namespace

void run_job(const std::vector<BenchmarkPlan>& tasks, const JobLimits& limits, Report& report,
             Progress& progress) {
    JobRun(tasks, progress).run(limits, report);
}

}  // namespace regress
