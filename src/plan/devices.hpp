// Which devices there are. A GPU runtime is large, starts threads and may crash, so a child process looks.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "measure/catalog.hpp"
#include "process/command.hpp"
#include "process/executor.hpp"

namespace regress::plan {

struct BackEndStatus {
    std::vector<std::string> models;  // one for each device
    std::string reason;               // why there is none
    std::string versions;             // of its runtime and driver
};

// The machine that runs would be on. On a cluster, finding out takes a slot.
Machine machine_for_runs(process::Executor& executor);

class Devices {
public:
    // `environment` is on top of our own, since it may hide devices.
    explicit Devices(Environment environment = {}, process::Executor& executor = process::plain_executor())
        : environment_(std::move(environment)), executor_(&executor) {}

    // From now on, the devices are those that a user's program has found.
    void take_from(const measure::Catalog& catalog);
    [[nodiscard]] std::vector<std::string> back_ends() const;

    // Each back end is asked once.
    const BackEndStatus& status_of(const std::string& back_end);

    // The devices that --device means, each once. Throws UsageError for an unknown or absent one.
    std::vector<std::string> resolve(const std::vector<std::string>& asked);

    // Leaves out the devices that this machine lacks. Throws NothingToMeasure if that is all of them.
    std::vector<std::string> those_present(const std::vector<std::string>& asked);

    // The different models of GPU, as one text.
    std::string gpu_models();

    // The first GPU, or else the CPU.
    std::string best();

    // These take a name that the two above gave.
    std::string model_of(const std::string& device);
    std::size_t count_from(const std::string& device);

private:
    BackEndStatus probe(const std::string& back_end);
    std::string resolve_one(const std::string& text);
    const std::vector<std::string>& usable_models(const std::string& back_end);

    Environment environment_;
    process::Executor* executor_;
    std::map<std::string, BackEndStatus> known_;
    std::set<std::string> with_unfit_driver_;
    std::optional<std::vector<std::string>> back_ends_;  // of that program
};

}  // namespace regress::plan
