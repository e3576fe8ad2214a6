#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "measure/metrics.hpp"
#include "measure/worker_protocol.hpp"
#include "results/errors.hpp"
#include "variants/table.hpp"
#include "variants/timing.hpp"

namespace regress {
namespace {

// Otherwise malloc hands pages back between batches, and the time is mostly the kernel's page faults.
void keep_freed_memory() {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

std::unique_ptr<Workload> prepare(const std::string& variant, const std::string& case_name) {
    const Selection selection = select_variants(variant, "worker");
    const std::vector<Case>& cases = selection.family->cases;
    const auto found = std::ranges::find(cases, case_name, &Case::name);
    if (found == cases.end())
        throw UsageError(fmt::format("worker: {} has no case '{}' in this build", variant, case_name));
    std::unique_ptr<Workload> workload = selection.variants.front()->prepare(found - cases.begin());
    try {
        workload->check();
    } catch (const Failure& failure) {
        throw Failure(fmt::format("{} gives a wrong result: {}", variant, failure.what()));
    }
    return workload;
}

}  // namespace

int run_as_worker(const std::vector<std::string>& arguments) {
    if (arguments.size() < 3 || arguments[0] != worker_protocol) {
        throw UsageError(fmt::format(
            "worker is started by regress itself, with protocol {}; use regress run --variant NAME",
            worker_protocol));
    }
    keep_freed_memory();
    std::vector<std::unique_ptr<Workload>> workloads;
    for (std::size_t i = 2; i < arguments.size(); ++i)
        workloads.push_back(prepare(arguments[i], arguments[1]));

    const std::vector<Seconds> times = time_calls(workloads);
    std::vector<Reading> readings;
    readings.reserve(workloads.size());
    for (std::size_t i = 0; i < workloads.size(); ++i) {
        readings.push_back({.values = {{metrics::wall, times[i].wall}, {metrics::cpu, times[i].cpu}},
                            .counters = workloads[i]->counters()});
    }
    print_result(write_readings(readings));
    return exit_code::fine;
}

}  // namespace regress
