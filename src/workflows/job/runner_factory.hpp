#pragma once

#include <map>

#include "build/builder.hpp"
#include "measure/command_runner.hpp"
#include "measure/sampler.hpp"
#include "measure/suite_index.hpp"

namespace regress {

// What the benchmarks of a job share while it runs.
struct JobContext {
    // Its runs will wait for other jobs' builds. `job` outlives it.
    JobContext(const JobOptions& job, const Sampling& sampling, const Budget& budget, Progress& progress);
    JobContext(const JobContext&) = delete;
    JobContext& operator=(const JobContext&) = delete;
    ~JobContext() = default;

    // Builds what it needs, and throws Failure if the side cannot be checked out or built.
    BuildTree tree_of(const Side& side, const Planned& planned) {
        return builder.tree_for(build_for(side, planned));
    }

    const JobOptions* options;
    Sampler sampler;
    Builder builder;
};

// What the side's run starts.
Command command_of(const Side& side, const Planned& planned, const BuildTree& tree);

// Makes the runners for one spec's sides. They last as long as the factory.
class RunnerFactory {
public:
    RunnerFactory(const BenchmarkSpec& spec, JobContext& job) : spec_(&spec), job_(&job) {}

    SideRunner side_runner(const Side& side, const Planned& planned, const BuildTree& tree);

    // What all sides' runs of one suite share.
    SuiteIndex& index_of(const Planned& planned);

    [[nodiscard]] const BenchmarkSpec& spec() const { return *spec_; }
    [[nodiscard]] JobContext& job() const { return *job_; }

private:
    std::unique_ptr<Runner> runner(const Side& side, const Planned& planned, const BuildTree& tree);
    std::unique_ptr<Runner> suite_runner(RunSetup setup, const Side& side, const Planned& planned,
                                         const BuildTree& tree);

    const BenchmarkSpec* spec_;
    JobContext* job_;
    std::map<const Planned*, SuiteIndex> indices_;
};

}  // namespace regress
