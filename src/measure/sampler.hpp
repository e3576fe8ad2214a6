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

    // Runs will be on its seats.
    void use(Executor& executor) { executor_ = &executor; }
    [[nodiscard]] std::size_t seats() const { return executor_->seats(); }

    // Calls errand(0) to errand(count - 1), at once where there are several seats. All the samples that one
    // takes are from one seat. Should that be lost, the errand is called again.
    void spread(std::size_t count, const std::function<void(std::size_t)>& errand);

    // That of the errand that calls.
    static Seat& seat();

    [[nodiscard]] NodeCheck& node_check() { return node_check_; }
    [[nodiscard]] const NodeCheck& node_check() const { return node_check_; }

    // Each of these is absent when the budget does not cover it. Failure marks the side at fault as failed.
    std::optional<std::pair<Reading, Reading>> pair(Contender& a, Contender& b);
    std::optional<Reading> single(Contender& side);

    // One run of whichever side a coin chooses, and whether that is B.
    std::optional<std::pair<Reading, bool>> either(Contender& a, Contender& b);

    // One sample of each benchmark of a batch (see measure/batches.hpp): A's reading, then B's if there is a
    // B.
    std::vector<SampleResult> batch(const std::vector<Benchmark*>& benchmarks);

    // A first run, whatever the budget. It counts as a warm-up.
    void try_out(Contender& side);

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
    void take_turns(std::function<Descriptor()> wait) { wait_for_turn_ = std::move(wait); }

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
    [[nodiscard]] std::size_t warmups_due(const Contender& side) const;
    [[nodiscard]] const Sampling& sampling_of(const Contender& side) const;
    // Warms both sides up and lets `take` make its runs, if the budget covers them all.
    void when_warm(Contender& a, Contender& b, std::size_t runs,
                   const std::function<void(const Placement&)>& take);
    bool warm_up(Contender& side);
    Placement place(const Contender& a, const Contender& b);
    void note_placement(const Placement& placement, const Contender& a, const Contender& b);
    Placement padded(Placement placement);
    Reading run_off_the_clock(Contender& side, const Placement& placement);
    Reading run(Contender& side, const Placement& placement);
    std::pair<Reading, Reading> run_in_order(Contender& first, Contender& second, const Placement& placement);
    std::pair<Reading, Reading> run_at_once(Contender& first, Contender& second);
    SampleResult sample_of(Benchmark& benchmark);
    std::vector<std::size_t> ready_for_batch(const std::vector<Benchmark*>& benchmarks,
                                             std::vector<SampleResult>& results);
    void account(Contender& side, Reading& reading);
    void spend_time_on(const std::function<void()>& work);
    bool promise(std::size_t runs);

    Sampling sampling_;
    Budget budget_;
    Clock clock_;
    Executor* executor_ = &plain_executor();
    std::map<std::size_t, std::size_t> promised_;  // the runs that each seat's errand may still take
    NodeCheck node_check_;
    std::function<Descriptor()> wait_for_turn_ = [] { return Descriptor(); };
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
