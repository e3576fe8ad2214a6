#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "measure/node_check.hpp"
#include "measure/runner.hpp"
#include "process/descriptor.hpp"
#include "stats/random.hpp"

namespace regress {

struct Budget {
    std::size_t runs = std::numeric_limits<std::size_t>::max();
    double seconds = std::numeric_limits<double>::infinity();
    std::size_t least_runs = 0;  // these are granted however long they take
};

// Seconds since some fixed moment.
using Clock = std::function<double()>;

double steady_seconds();

// Takes samples the way the statistics require: warmed up, in pairs ordered by a coin, and within a budget.
class Sampler {
public:
    Sampler(const Sampling& sampling, const Budget& budget, Clock clock = steady_seconds);

    // Runs will be on its slots.
    void use(Executor& executor) { executor_ = &executor; }
    [[nodiscard]] std::size_t slots() const { return executor_->slots(); }

    // Calls task(0) to task(count - 1), at once where there are several slots. All the samples that one
    // takes are from one slot. Should that be lost, the task is called again.
    void spread(std::size_t count, const std::function<void(std::size_t)>& task);

    // That of the task that calls.
    static Slot& slot();

    [[nodiscard]] NodeCheck& node_check() { return node_check_; }
    [[nodiscard]] const NodeCheck& node_check() const { return node_check_; }

    // Each of these is absent when the budget does not cover it. Failure marks the side at fault as failed.
    std::optional<std::pair<Sample, Sample>> pair(SideRunner& a, SideRunner& b);
    std::optional<Sample> single(SideRunner& side);

    // One run of whichever side a coin chooses, and whether that is B.
    std::optional<std::pair<Sample, bool>> either(SideRunner& a, SideRunner& b);

    // One sample of each benchmark of a batch (see measure/batches.hpp): A's sample, then B's if there is a
    // B.
    std::vector<BatchResult> batch(const std::vector<Benchmark*>& benchmarks);

    // A first run, whatever the budget. It counts as a warm-up.
    void try_out(SideRunner& side);

    // Whether the budget would cover a pair with a side that has never run.
    [[nodiscard]] bool affords_new_side() const { return affords(2 + sampling_.warmups); }

    [[nodiscard]] bool affords_pair() const { return affords(2); }

    // Counts a pair that an earlier process ran for the same job. False if the budget does not cover it.
    bool charge(std::size_t runs, double seconds);

    [[nodiscard]] std::size_t runs() const { return runs_; }
    [[nodiscard]] double seconds() const { return seconds_; }

    // Of the budget's runs or its time, whichever is further gone.
    [[nodiscard]] double share_spent() const;

    // Every sample is taken while what `wait` gives is held.
    void lock_with(std::function<Descriptor()> wait) { lock_machine_ = std::move(wait); }

    // For tests that compare runs across pairs: whatever is pinned stays on one core of this machine.
    void keep_to_one_core() { keeps_core_ = true; }

    void reseed(std::uint64_t seed) { random_ = Random(seed); }

    // For whatever else in the job needs chance, so that one seed decides it all.
    std::uint64_t next_seed() { return random_.next(); }

    // What the runs have remarked on, each once.
    [[nodiscard]] const std::set<std::string>& notes() const { return notes_; }

    void note(std::string sentence) { notes_.insert(std::move(sentence)); }

    // One sentence on where the samples ran. Empty if there is nothing to say.
    [[nodiscard]] std::string placement_note() const;

private:
    [[nodiscard]] bool affords(std::size_t runs) const;
    [[nodiscard]] std::size_t warmups_due(const SideRunner& side) const;
    [[nodiscard]] const Sampling& sampling_of(const SideRunner& side) const;
    // Warms both sides up and lets `take` make its runs, if the budget covers them all.
    void when_warm(SideRunner& a, SideRunner& b, std::size_t runs,
                   const std::function<void(const Placement&)>& take);
    bool warm_up(SideRunner& side);
    Placement place(const SideRunner& a, const SideRunner& b);
    void note_placement(const Placement& placement, const SideRunner& a, const SideRunner& b);
    Placement padded(Placement placement);
    Sample run_off_the_clock(SideRunner& side, const Placement& placement);
    Sample run(SideRunner& side, const Placement& placement);
    std::pair<Sample, Sample> run_in_order(SideRunner& first, SideRunner& second, const Placement& placement);
    std::pair<Sample, Sample> run_at_once(SideRunner& first, SideRunner& second);
    BatchResult sample_of(Benchmark& benchmark);
    std::vector<std::size_t> ready_for_batch(const std::vector<Benchmark*>& benchmarks,
                                             std::vector<BatchResult>& results);
    void account(SideRunner& side, Sample& sample);
    void spend_time_on(const std::function<void()>& work);
    bool promise(std::size_t runs);

    Sampling sampling_;
    Budget budget_;
    Clock clock_;
    Executor* executor_ = &plain_executor();
    std::map<std::size_t, std::size_t> promised_;  // the runs that each slot's task may still take
    NodeCheck node_check_;
    std::function<Descriptor()> lock_machine_ = [] { return Descriptor(); };
    Random random_;
    Random paddings_;  // apart, so that a journal's pairs can be skipped coin by coin
    std::size_t runs_ = 0;
    double seconds_ = 0;
    std::set<std::string> notes_;
    std::set<Cpus> chosen_cpus_;
    bool keeps_core_ = false;
    std::optional<int> kept_core_;
    bool some_at_once_ = false;
    bool some_pinned_ = false;
    bool some_on_several_cores_ = false;
};

}  // namespace regress
