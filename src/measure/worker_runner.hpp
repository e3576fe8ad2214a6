#pragma once

#include <string>
#include <vector>

#include "measure/command_runner.hpp"
#include "measure/runner.hpp"
#include "measure/worker_protocol.hpp"

namespace regress {

// Measures a compiled-in variant. Every run is a fresh worker, since the iterations within one process
// share its layout and its luck.
class WorkerRunner : public Runner {
public:
    // The setup's command is the `regress` to use, without arguments. The request names one variant.
    WorkerRunner(RunSetup setup, WorkerRequest request, std::vector<Metric> metrics);

    Reading run(const Placement& placement) override;
    std::optional<std::pair<Reading, Reading>> run_with(Runner& other, const Placement& placement) override;

private:
    [[nodiscard]] std::vector<Reading> run_worker(const std::vector<std::string>& variants,
                                                  const Placement& placement) const;

    [[nodiscard]] std::pair<Outcome, std::vector<Reading>> start_worker(const WorkerRequest& request,
                                                                        const Placement& placement) const;
    void add_counts(WorkerRequest request, const Placement& placement, Reading& reading) const;

    RunSetup setup_;
    WorkerRequest request_;
    std::vector<Metric> metrics_;
};

}  // namespace regress
