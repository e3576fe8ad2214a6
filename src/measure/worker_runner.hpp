#pragma once

#include <vector>

#include "measure/command_runner.hpp"
#include "measure/runner.hpp"
#include "measure/worker_protocol.hpp"

namespace regress::measure {

// Measures a variant. Every sample of a benchmark comes from a fresh worker, since the iterations
// within one process share its layout and its luck.
class WorkerRunner : public Runner {
public:
    // The setup's command is the program to use, without arguments. The request names one variant.
    WorkerRunner(RunSetup setup, WorkerRequest request, std::vector<Metric> metrics,
                 bool takes_batches = false)
        : setup_(std::move(setup)),
          request_(std::move(request)),
          metrics_(std::move(metrics)),
          takes_batches_(takes_batches) {}

    Sample run(const Placement& placement) override;
    std::optional<std::pair<Sample, Sample>> run_with(Runner& other, const Placement& placement) override;
    [[nodiscard]] bool batches_with(const Runner& other) const override;
    std::vector<BatchResult> run_batch(const std::vector<BatchItem>& items,
                                       const Placement& placement) override;

private:
    static const WorkerRunner& first_of(const BatchItem& sides);
    static WorkerRequest request_for(const BatchItem& sides);

    [[nodiscard]] bool can_share_worker(const WorkerRunner& other) const;
    std::vector<Sample> run_together(const BatchItem& sides, const Placement& placement);
    void complete(Sample& sample, const process::Outcome& outcome, const Placement& placement) const;
    void add_counts(const Placement& placement, Sample& sample) const;

    RunSetup setup_;
    WorkerRequest request_;
    std::vector<Metric> metrics_;
    bool takes_batches_;
};

}  // namespace regress::measure
