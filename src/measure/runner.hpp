#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "process/cpus.hpp"
#include "results/interface.hpp"
#include "results/row.hpp"

namespace regress {

// What one process gave.
struct Reading {
    Values values;  // one for each chosen metric, at least
    Values counters;
    bool several_cores = false;
    std::vector<std::string> notes;  // for the report
    bool timed_out = false;          // then it has only a wall time, the limit
};

struct Placement {
    Cpus cpus;                 // none: anywhere
    bool watch_cores = false;  // find out whether the program uses several cores
};

// One side of one benchmark. A run that goes wrong throws Failure.
class Runner : public Interface {
public:
    virtual Reading run(const Placement& placement) = 0;

    // Runs this side, then the other, in one process. Absent, and nothing is run, where they cannot share
    // one.
    virtual std::optional<std::pair<Reading, Reading>> run_with(Runner& /*other*/,
                                                                const Placement& /*placement*/) {
        return std::nullopt;
    }
};

// A runner, and what its runs have shown of it.
struct Contender {
    std::unique_ptr<Runner> runner;
    std::size_t runs = 0;
    bool several_cores = false;
    bool failed = false;
};

struct Benchmark {
    BenchmarkId id;
    std::vector<Metric> metrics;
    Contender a;
    Contender b;  // without a runner where one side is measured alone
};

inline void append(Series& series, const Reading& reading, const Metric& metric) {
    series.samples.push_back(reading.values.at(metric.name));
    series.counters = reading.counters;
}

}  // namespace regress
