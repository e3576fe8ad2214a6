// Which benchmarks a spec asks for. Nothing is built or measured to find that out.
#pragma once

#include <string>
#include <vector>

#include "measure/catalog.hpp"
#include "results/metrics.hpp"
#include "results/row.hpp"
#include "settings/specs.hpp"
#include "util/regex.hpp"

namespace regress::plan {

// In a command, {device} stands for the benchmark's device.
inline constexpr const char* device_placeholder = "device";

using settings::Subject;

struct Planned {
    BenchmarkId id;
    std::vector<Metric> metrics;
    std::vector<std::string> subjects;  // the command or variant of each side; one serves all
    Subject kind = Subject::command;
    std::string device_model;                 // empty for the CPU
    std::optional<Regex> measured_elsewhere;  // the rows of a suite that another benchmark of the job has

    bool is_slow_to_start = false;   // so that a worker should serve many benchmarks
    std::optional<Verdict> verdict;  // added or removed, where only one side's program has it
    std::string error;               // that kept the program from listing its variants

    [[nodiscard]] bool is_variant() const { return kind == Subject::own_variants || is_compiled_in(); }
    [[nodiscard]] bool is_compiled_in() const { return kind == Subject::compiled_in_variants; }
};

using Plan = std::vector<Planned>;

// Every command and every variant is a benchmark of its own. Never empty.
Plan plan_each(const settings::BenchmarkSpec& spec, const measure::Catalog& catalog,
               process::Executor& executor);

// Two commands or two variants are A and B. A family is set against its reference, unless the sides differ
// in something else. Never empty.
Plan plan_pairs(const settings::BenchmarkSpec& spec, const measure::Catalog& catalog,
                process::Executor& executor);

std::size_t count_rows(const Plan& plan);

// Failed ones, or without an error, inconclusive ones.
std::vector<Row> unmeasured_rows(const Plan& plan, const std::string& error);

// By device, the CPU apart.
Params device_models_of(const Plan& plan);

}  // namespace regress::plan
