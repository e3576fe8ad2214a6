#pragma once

#include <span>
#include <string>
#include <vector>

#include "measure/command_runner.hpp"
#include "measure/runner.hpp"
#include "measure/worker_protocol.hpp"

namespace regress {

// Measures a compiled-in variant. Every sample of a benchmark comes from a fresh worker, since the iterations
// within one process share its layout and its luck.
class WorkerRunner : public Runner {
public:
    // The setup's command is the `regress` to use, without arguments. The request names one variant.
    WorkerRunner(RunSetup setup, WorkerRequest request, std::vector<Metric> metrics, bool is_on_gpu = false);

    Reading run(const Placement& placement) override;
    std::optional<std::pair<Reading, Reading>> run_with(Runner& other, const Placement& placement) override;
    [[nodiscard]] bool batches_with(const Runner& other) const override;
    std::vector<SampleResult> run_batch(const std::vector<SampleSides>& samples,
                                        const Placement& placement) override;

private:
    static const WorkerRunner& first_of(const SampleSides& sides);
    static WorkerRequest request_for(const SampleSides& sides);

    [[nodiscard]] bool can_share_worker(const WorkerRunner& other) const;
    [[nodiscard]] std::vector<Reading> run_worker(const WorkerRequest& request,
                                                  const Placement& placement) const;
    [[nodiscard]] std::pair<Outcome, std::vector<Reading>> start_worker(const WorkerRequest& request,
                                                                        const Placement& placement) const;
    void run_batch_worker(std::span<const SampleSides> samples, const Placement& placement,
                          std::vector<SampleResult>& results) const;
    void complete(std::vector<Reading>& readings, const WorkerRequest& request, const Outcome& outcome,
                  const Placement& placement) const;
    void add_counts(WorkerRequest request, const Placement& placement, Reading& reading) const;

    RunSetup setup_;
    WorkerRequest request_;
    std::vector<Metric> metrics_;
    bool is_on_gpu_;
};

}  // namespace regress
