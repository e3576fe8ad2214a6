#pragma once

#include <map>
#include <string>
#include <vector>

#include "build/builder.hpp"
#include "measure/command_runner.hpp"
#include "measure/runner.hpp"
#include "measure/sampler.hpp"
#include "measure/suite_index.hpp"
#include "plan/plan.hpp"
#include "plan/sides.hpp"
#include "util/progress.hpp"

namespace regress {

// Makes sides ready to run. They last as long as the stage.
class RunnerFactory {
public:
    // The sampler's runs will wait for other jobs' builds.
    RunnerFactory(const Settings& settings, Sampler& sampler, Builder& builder);
    RunnerFactory(const RunnerFactory&) = delete;
    RunnerFactory& operator=(const RunnerFactory&) = delete;
    ~RunnerFactory() = default;

    // What the side needs built for this benchmark.
    [[nodiscard]] Build build_for(const Side& side, const Planned& planned) const;

    SideRunner side_runner(const Side& side, const Planned& planned, const BuildTree& site);

    // Equal where the same command runs on the same build. Empty if that is unknown.
    [[nodiscard]] std::string digest_of(const Side& side, const Planned& planned,
                                        const BuildTree& site) const;

    // The benchmark's metric specs, without runners. A suite is run once by each of the sides to find them.
    Benchmark benchmark_for(const Planned& planned, const std::vector<SideRunner*>& sides);

    [[nodiscard]] bool reads_suites() const { return settings_->harness.has_value(); }
    SuiteIndex& index_of(const Planned& planned);

    // These build what they need, and throw Failure if a side cannot be checked out or built.
    BuildTree site_of(const Side& side, const Planned& planned) {
        return builder_->site_for(build_for(side, planned));
    }
    Benchmark benchmark(const Planned& planned, const std::vector<Side>& sides);

    // What the side's run starts, wherever that is.
    [[nodiscard]] Command command_of(const Side& side, const Planned& planned, const BuildTree& site) const;

    [[nodiscard]] Builder& builder() { return *builder_; }
    [[nodiscard]] Sampler& sampler() { return *sampler_; }

private:
    [[nodiscard]] const Settings& settings_of(const Side& side) const {
        return side.settings != nullptr ? *side.settings : *settings_;
    }
    [[nodiscard]] MetricSpec judged(MetricSpec spec, bool fast) const;
    std::unique_ptr<Runner> runner(const Side& side, const Planned& planned, const BuildTree& site);
    [[nodiscard]] std::string hint_if_missing(const Side& side) const;

    std::unique_ptr<Runner> suite_runner(RunSetup setup, const Side& side, const Planned& planned,
                                         const BuildTree& site);

    const Settings* settings_;
    Sampler* sampler_;
    std::map<const Planned*, SuiteIndex> indices_;
    Builder* builder_;
};

}  // namespace regress
