#pragma once

#include <map>

#include "build/build_tree.hpp"
#include "build/builder.hpp"
#include "isolation/search_paths.hpp"
#include "measure/command_runner.hpp"
#include "measure/sampler.hpp"
#include "measure/served_runner.hpp"
#include "measure/suite_index.hpp"
#include "process/command.hpp"
#include "workflows/job/handed_work.hpp"

namespace regress::job {

// By metric and the unit that the user named.
using PrintedUnits = std::map<std::pair<std::string, std::string>, std::shared_ptr<measure::PrintedUnit>>;

// What the benchmarks of a job share while it runs.
struct JobContext {
    // Its runs will wait for other jobs' builds. `job` outlives it.
    JobContext(const settings::JobOptions& job, const measure::Sampling& sampling,
               const measure::Budget& budget, Progress& progress);
    JobContext(const JobContext&) = delete;
    JobContext& operator=(const JobContext&) = delete;
    ~JobContext() = default;

    // Builds what it needs, and throws Failure if the side cannot be checked out or built.
    build::BuildTree tree_of(const plan::Side& side, const plan::Planned& planned) {
        return builder.tree_for(build::build_for(side, planned));
    }

    // Unless the user has set a limit, profiles have a budget of their own, after that of the verdicts.
    void make_room_to_explain();

    const settings::JobOptions* options;
    measure::Sampler sampler;
    build::Builder builder;
    std::map<const settings::BenchmarkSpec*, isolation::SearchPaths> search_paths;
    stats::Random padding;  // apart from the sampler's coins, so that a seed orders the runs alike with and
                            // without layouts
    bool has_room_to_explain = false;
};

// What the side's run starts.
process::Command command_of(const plan::Side& side, const plan::Planned& planned,
                            const build::BuildTree& tree);

// Makes the runners for one spec's sides. They last as long as the factory.
class RunnerFactory {
public:
    RunnerFactory(const settings::BenchmarkSpec& spec, JobContext& job) : spec_(&spec), job_(&job) {}

    measure::SideRunner side_runner(const plan::Side& side, const plan::Planned& planned,
                                    const build::BuildTree& tree);

    // Numbers that are stored must come from servers of the same age as those of any later job.
    void fix_server_lives() { runs_in_a_life_ = 1; }

    // What all sides' runs of one suite share.
    measure::SuiteIndex& index_of(const plan::Planned& planned);

    [[nodiscard]] const settings::BenchmarkSpec& spec() const { return *spec_; }
    [[nodiscard]] JobContext& job() const { return *job_; }
    [[nodiscard]] isolation::SearchPaths& search_paths() const { return job_->search_paths[spec_]; }

    std::set<fs::path> scratch_files;  // that every side's run has been seen to write before it reads them

    std::map<const plan::Planned*, HandedWork> handed_work;

private:
    measure::SideRunner runner_in(const build::BuildTree& tree, const plan::Side& side,
                                  const plan::Planned& planned);
    // A command of the side's runs, with the search paths that keep it to its own code.
    [[nodiscard]] process::Command isolated(process::Command command, const plan::Side& side,
                                            const build::BuildTree& tree) const;
    [[nodiscard]] measure::RunSetup setup_for(const plan::Side& side, const plan::Planned& planned,
                                              const build::BuildTree& tree) const;
    fs::path own_profile_of(const plan::Side& side);
    void add_helpers(measure::RunSetup& setup, const plan::Side& side, const plan::Planned& planned,
                     const build::BuildTree& tree) const;
    std::unique_ptr<measure::Runner> served(std::unique_ptr<measure::Runner> client, const plan::Side& side,
                                            const plan::Planned& planned, std::size_t warmups);
    std::unique_ptr<measure::Runner> runner(const plan::Side& side, const plan::Planned& planned,
                                            const build::BuildTree& tree);
    std::unique_ptr<measure::Runner> suite_runner(measure::RunSetup setup, const plan::Side& side,
                                                  const plan::Planned& planned, const build::BuildTree& tree);

    const settings::BenchmarkSpec* spec_;
    JobContext* job_;
    std::map<const plan::Planned*, measure::SuiteIndex> indices_;
    std::map<const plan::Planned*, measure::ServerLife> lives_;
    std::map<const plan::Planned*, PrintedUnits> printed_units_;
    std::optional<std::size_t> runs_in_a_life_;     // unless the user says
    std::map<std::string, fs::path> own_profiles_;  // by side
};

// A user's program with variants, ready for a worker's words to be added. Python finds our module in it.
process::Command program_command(const settings::SideSpec& side, const shell::Placeholders& values,
                                 const build::BuildTree& tree);

}  // namespace regress::job
