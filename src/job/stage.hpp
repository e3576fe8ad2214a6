#pragma once

#include <map>
#include <string>
#include <vector>

#include "job/builder.hpp"
#include "job/plan.hpp"
#include "job/sides.hpp"
#include "measure/command_runner.hpp"
#include "measure/roster.hpp"
#include "measure/runner.hpp"
#include "measure/sampler.hpp"
#include "results/progress.hpp"

namespace regress {

// Makes sides ready to run. They last as long as the stage.
class Stage {
public:
    // The sampler's runs will wait for other jobs' builds.
    Stage(const Settings& settings, Sampler& sampler, Progress& progress);
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;
    ~Stage() = default;

    // What the side needs built for this benchmark.
    [[nodiscard]] Build build_for(const Side& side, const Planned& planned) const;

    Contender contender(const Side& side, const Planned& planned, const Site& site);

    // Equal where the same command runs on the same build. Empty if that is unknown.
    [[nodiscard]] std::string digest_of(const Side& side, const Planned& planned, const Site& site) const;

    // The benchmark's gauges, without contenders. A suite is run once by each of the sides to find them.
    Benchmark benchmark_for(const Planned& planned, const std::vector<Contender*>& sides);

    [[nodiscard]] bool reads_suites() const { return settings_->harness.has_value(); }
    Roster& roster_of(const Planned& planned);

    // The plan's benchmarks, for one side or two. Throws Failure if one cannot be checked out or built.
    std::vector<Benchmark> benchmarks(const Plan& plan, const std::vector<Side>& sides);

    [[nodiscard]] Builder& builder() { return builder_; }
    [[nodiscard]] const Params& device_models() const { return device_models_; }

private:
    [[nodiscard]] std::string hint_if_missing(const Side& side) const;

    Contender suite_contender(RunSetup setup, const Side& side, const Planned& planned, const Site& site);

    const Settings* settings_;
    Sampler* sampler_;
    std::map<const Planned*, Roster> rosters_;
    Builder builder_;
    Params device_models_;
};

}  // namespace regress
