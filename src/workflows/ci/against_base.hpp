// The base as A, against the working tree as B, each built in its own way. What the base measures must be
// vouched for, however the branch has edited the config or the benchmark's files. The first of these that
// runs does that:
//
// 1. Today's definition, if it is the base's.
// 2. The base's definition, on both sides.
// 3. The base's definition, with the base's copy of the benchmark's files.
// 4. Each side's own definition. That counts only if it shows no improvement.
//
// If none runs, the benchmark has been removed.
#pragma once

#include <deque>

#include "workflows/ci/base_config.hpp"
#include "workflows/job/workload_files.hpp"

namespace regress::ci {

class BaseComparison {
public:
    // All outlive it.
    BaseComparison(const git::Repository& repository, const Base& base, const BaseConfig& config,
                   const settings::OptionResolver& resolver, Progress& progress);

    // The report has all rows, and each task has its own.
    Report run(const job::JobPolicy& policy);

    // Today's benchmarks, with the base as their side A.
    [[nodiscard]] const settings::JobSpec& job() const { return job_; }
    [[nodiscard]] const std::vector<job::Task>& tasks() const { return tasks_; }
    // Whether a task's rows are those of today's config and files.
    [[nodiscard]] bool is_todays(const job::Task& task) const;
    // Today's rows, each with the sides that were measured as their own commit defines the benchmark.
    [[nodiscard]] std::vector<Row> rows_for_history() const;
    // The base's benchmarks that the branch's config lacks.
    [[nodiscard]] std::vector<std::string> removed() const;

private:
    struct Benchmark {
        const settings::BenchmarkSpec* now;
        const settings::BenchmarkSpec* then = nullptr;  // as the base's config has it
        bool is_redefined = false;
        const plan::JobPart* today = nullptr;    // null if it has nothing to measure
        const plan::JobPart* earlier = nullptr;  // the base's definition, as far as today's does not cover it
        std::vector<std::string> globs;
    };

    void plan_earlier(Benchmark& benchmark);
    void admit_all(job::Job& running);
    void conclude(job::Task& task);
    const plan::JobPart* add_part(settings::BenchmarkSpec spec);
    void admit_today(job::Job& running, const Benchmark& benchmark, const plan::Planned& planned);
    void admit_earlier(job::Job& running, const Benchmark& benchmark, const plan::Planned& planned);
    bool admit_with_same_files(job::Job& running, const Benchmark& benchmark, const plan::JobPart& part,
                               const plan::Planned& planned,
                               const std::optional<job::WorkloadFiles::Files>& used);
    bool admit_own_definitions(job::Job& running, const Benchmark& benchmark, const plan::Planned& planned);

    const Base* base_;
    const BaseConfig* config_;
    Progress* progress_;
    settings::JobSpec job_;
    Report report_;
    job::WorkloadFiles files_;
    std::vector<Benchmark> benchmarks_;
    std::vector<plan::JobPart> parts_;  // today's
    std::deque<settings::BenchmarkSpec> other_specs_;
    std::deque<plan::JobPart> other_parts_;
    std::map<const plan::Planned*, std::string> endings_;  // of the names of rows with another definition
    std::vector<job::Task> tasks_;
    std::vector<Row> removed_rows_;
};

}  // namespace regress::ci
