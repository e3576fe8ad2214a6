#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <utility>

#include "measure/budget.hpp"
#include "measure/node_check.hpp"
#include "measure/placer.hpp"
#include "measure/slice_advice.hpp"
#include "stats/random.hpp"
#include "util/descriptor.hpp"
#include "util/progress.hpp"

namespace regress::measure {

// Takes samples the way the statistics require: warmed up, in pairs ordered by a coin, and within a budget.
class Sampler {
public:
    Sampler(const Sampling& sampling, const Budget& budget, Clock clock = job_seconds);

    // Runs will be on its slots.
    void use(process::Executor& executor) { executor_ = &executor; }
    [[nodiscard]] std::size_t slots() const { return executor_->slots(); }
    [[nodiscard]] bool runs_one_at_a_time() const { return slots() == 1 && !executor_->runs_pairs_at_once(); }

    // Calls task(0) to task(count - 1), at once where there are several slots. All the samples that one
    // takes are from one slot. Should that be lost, the task is called again.
    void spread(std::size_t count, const std::function<void(std::size_t)>& task);

    // That of the task that calls.
    static process::Slot& slot();

    [[nodiscard]] NodeCheck& node_check() { return node_check_; }

    // Each of these is absent when the budget does not cover it. A Failure names the side at fault.
    std::optional<std::pair<Sample, Sample>> pair(SideRunner& a, SideRunner& b);
    std::optional<Sample> single(SideRunner& side);

    // One run of whichever side a coin chooses, and whether that is B.
    std::optional<std::pair<Sample, bool>> either(SideRunner& a, SideRunner& b);

    // One run, even if the side is not yet warm. It is placed as it would be in a pair with the other.
    std::optional<Sample> lone(SideRunner& side, const SideRunner& other);
    [[nodiscard]] bool is_warm(const SideRunner& side) const {
        return side.runs > 0 && warmups_due(side) == 0;
    }
    bool toss_coin() { return random_.coin(); }

    // One sample of each benchmark of a batch (see measure/batches.hpp): A's sample, then B's if there is a
    // B.
    std::vector<BatchResult> batch(const std::vector<Benchmark*>& benchmarks);

    // A first run, whatever the budget. It counts as a warm-up. The other side shows how long it may take.
    void try_out(SideRunner& side, const SideRunner* other = nullptr,
                 const std::optional<trace::Tracing>& trace = {});

    // Starts a helper, such as a linker, where the runs are made and while no other job measures.
    process::Outcome launch_untimed(const process::Command& command, double timeout);

    [[nodiscard]] BudgetMeter& budget() { return budget_; }

    // Whether the budget would cover a pair with a side that has never run.
    [[nodiscard]] bool affords_new_side() const { return budget_.affords(2 + sampling_.warmups); }

    [[nodiscard]] const BudgetMeter& budget() const { return budget_; }
    [[nodiscard]] Placer& placer() { return placer_; }

    // Counts a pair that an earlier process ran for the same job. False if the budget does not cover it.
    bool charge(std::size_t runs, double seconds);

    // Every sample is taken while what `wait` gives is held.
    void lock_with(std::function<Descriptor()> wait) { lock_machine_ = std::move(wait); }

    // Is told what the user could do to get an answer sooner, once.
    void advise_through(Progress& progress) { advice_ = &progress; }

    void reseed(std::uint64_t seed) { random_ = stats::Random(seed); }

    // For whatever else in the job needs chance, so that one seed decides it all.
    std::uint64_t next_seed() { return random_.next(); }

    Notes notes;  // on the runs

private:
    [[nodiscard]] std::size_t warmups_due(const SideRunner& side) const;
    [[nodiscard]] const Sampling& sampling_of(const SideRunner& side) const;
    // Warms both sides up and lets `take` make its runs, if the budget covers them all.
    void when_warm(SideRunner& a, SideRunner& b, std::size_t runs,
                   const std::function<void(const Placement&)>& take);
    bool warm_up(SideRunner& side, const SideRunner& other);
    Placement place(const SideRunner& a, const SideRunner& b);
    Placement place_alone(const SideRunner& side, const SideRunner& other);
    void note_placement(const Placement& placement, const SideRunner& a, const SideRunner& b);
    Sample run_off_the_clock(SideRunner& side, Placement placement);
    Sample run(SideRunner& side, const Placement& placement);
    std::pair<Sample, Sample> run_in_order(SideRunner& first, SideRunner& second, const Placement& placement);
    std::pair<Sample, Sample> run_at_once(SideRunner& first, SideRunner& second);
    std::pair<Sample, Sample> run_sliced(SideRunner& first, SideRunner& second, const Placement& placement);
    void suggest_slices(const SideRunner& a, const SideRunner& b, const std::pair<Sample, Sample>& samples);
    BatchResult sample_of(Benchmark& benchmark);
    std::vector<std::size_t> ready_for_batch(const std::vector<Benchmark*>& benchmarks,
                                             std::vector<BatchResult>& results);
    void account(SideRunner& side, Sample& sample);
    bool reserve(std::size_t runs) { return budget_.reserve(slot().serial(), runs); }

    Sampling sampling_;
    BudgetMeter budget_;
    process::Executor* executor_ = &process::plain_executor();
    NodeCheck node_check_;
    std::function<Descriptor()> lock_machine_ = [] { return Descriptor(); };
    stats::Random random_;
    Placer placer_;

    Progress* advice_ = nullptr;
    SliceAdvice slice_advice_;
};

}  // namespace regress::measure
