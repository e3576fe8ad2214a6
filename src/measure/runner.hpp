#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "measure/answer.hpp"
#include "measure/slice_check.hpp"
#include "process/cpus.hpp"
#include "process/executor.hpp"
#include "results/note.hpp"
#include "results/row.hpp"
#include "stats/pair.hpp"
#include "util/interface.hpp"

namespace regress::measure {

// What one process gave.
struct Sample {
    Values values;  // one for each metric spec that is needed, unless there is a gap
    Values counters;
    bool several_cores = false;
    Notes notes;                            // for the report
    Params gaps;                            // why a suite gave no value for a key
    bool timed_out = false;                 // then it has only a wall time, the limit
    std::string node;                       // where it ran; empty for this machine
    bool ran_first = false;                 // of a pair
    std::optional<trace::FileTrace> files;  // if it was traced
    std::size_t benchmarks = 1;             // of a suite, that this run measured; 0 before its rows are known
    double server_start = 0;                // in seconds
    std::optional<Answer> answer;  // a variant's result, or what a command printed, if that was looked at
};

using SamplePair = std::pair<Sample, Sample>;

inline stats::Order order_of(const Sample& a, const Sample& b) {
    if (a.ran_first == b.ran_first) return stats::Order::unknown;
    return a.ran_first ? stats::Order::a_first : stats::Order::b_first;
}

// Both have a value for the key.
inline stats::Pair pair_of(const Sample& a, const Sample& b, const std::string& key) {
    return {a.values.at(key), b.values.at(key), order_of(a, b)};
}

// Turns a run's command, or its server's, into one that also leaves a profile.
using Profiling = std::function<process::Command(process::Command, process::Step)>;

// It is set in such a run.
inline constexpr const char* profiling_variable = "REGRESS_PROFILING";

struct Placement {
    process::Cpus cpus;        // none: anywhere
    bool watch_cores = false;  // find out whether the program uses several cores
    process::Slot* slot = &process::own_slot();
    std::size_t padding = 0;           // bytes to add to the environment, which moves the stack
    std::optional<double> time_limit;  // from the budget, for a run that has no timeout of its own
    std::optional<trace::Tracing> trace;
    process::Substitutes substitutes;  // the files of another layout
    Profiling profiling;
};

class Runner;

// The sides that give one sample: a side alone, or two that take turns in one process, in this order.
using BatchItem = std::vector<Runner*>;

// What became of one sample of a batch. With neither member, the budget did not cover it.
struct BatchResult {
    std::vector<Sample> samples;  // one for each side
    std::exception_ptr failure;
};

// One side of one benchmark. A run that goes wrong throws Failure.
class Runner : public Interface {
public:
    virtual Sample run(const Placement& placement) = 0;

    // Runs this side, then the other, in one process. Absent, and nothing is run, where they cannot share
    // one.
    virtual std::optional<std::pair<Sample, Sample>> run_with(Runner& /*other*/,
                                                              const Placement& /*placement*/) {
        return std::nullopt;
    }

    // A process that is slow to start, as one that opens a GPU is, should take a sample for each of many
    // benchmarks: a batch. This says whether one process can make the runs of both runners.
    [[nodiscard]] virtual bool batches_with(const Runner& /*other*/) const { return false; }

    // One result for each sample, all of whose sides batch with this runner.
    virtual std::vector<BatchResult> run_batch(const std::vector<BatchItem>& /*items*/,
                                               const Placement& /*placement*/) {
        throw std::logic_error("this runner takes no batches");
    }
};

struct Sampling {
    std::size_t warmups = 1;
    std::optional<process::Cpus> cpus;  // absent: share one core where that is safe
    std::uint64_t seed = 0;
    bool is_sliced = false;
    bool could_be_sliced = false;  // it is timed from outside, and nothing else forbids it
};

class Layouts;

// A runner, and what its runs have shown of it.
struct SideRunner {
    std::unique_ptr<Runner> runner;
    std::size_t runs = 0;
    std::map<std::size_t, std::size_t> runs_by_slot;
    bool several_cores = false;
    std::size_t number = 0;                 // by which a Failure names it
    Values latest;                          // of its last run
    std::optional<Sampling> sampling;       // its warm-ups and CPUs, if not the sampler's
    double longest_run = 0;                 // in seconds
    std::vector<Answer> answers;            // the first, and the next one or any that differs
    std::optional<trace::FileTrace> files;  // of the run that was traced
    std::size_t cures = 0;                  // of the search paths, that its runner has
    std::size_t footprints_seen = 0;        // of the ledger, when it was last found isolated
    std::shared_ptr<Layouts> layouts;
    process::Substitutes substitutes;  // while it runs in another layout
    Profiling profiling;               // while it is being profiled
    fs::path own_profile;              // what {profile} stands for, if its command has that
    SliceCheck slice_check = SliceCheck();
};

// One row that a benchmark's runs fill.
struct MetricSpec {
    BenchmarkId id;
    Metric metric;
    std::string key;                  // of its value in a sample
    std::optional<double> threshold;  // if not the comparison's
    double margin = 0;
    bool fast = false;
    std::optional<std::size_t> layouts;  // as --layouts gives it
    double precision = 0;
    double least_amount = 0;  // that a change must also reach, in the metric's unit
    bool narrows_large_changes = false;
    bool is_printed = false;         // by a command, for --extract
    std::array<Values, 2> counters;  // of A and of B, where the row has its own
};

// What one command or variant measures. A suite has metric specs for each benchmark inside it.
struct Benchmark {
    std::vector<MetricSpec> specs;
    SideRunner a;
    SideRunner b;                 // without a runner where one side is measured alone
    std::vector<Row> unmeasured;  // what one side lacks, or what failed at once
    // Is told, before each pair, the keys that are still needed.
    std::function<void(std::vector<std::string>)> want = [](const std::vector<std::string>&) {};

    // Whether a run that is asked for few keys takes less time.
    std::function<bool()> can_narrow = [] { return false; };

    std::vector<SideRunner*> sides() { return b.runner ? std::vector{&a, &b} : std::vector{&a}; }
};

inline void add_sample(Series& series, const Sample& sample, const MetricSpec& spec) {
    series.samples.push_back(sample.values.at(spec.key));
    series.counters = sample.counters;
}

}  // namespace regress::measure
