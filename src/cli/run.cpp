#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via.hpp"
#include "workflows/history/history.hpp"
#include "workflows/job/job.hpp"

namespace regress::cli {
namespace {

int execute_run(const settings::CommandLine& arguments) {
    const settings::OptionResolver resolver = resolve(arguments);
    if (goes_elsewhere(resolver.options())) return execute_elsewhere(resolver);
    Output output(resolver);
    const settings::JobSpec job = resolver.job();
    Report report = job::measure_alone(job, output.progress());
    report.provenance = job::provenance_of(resolver, job.options.seed);
    history::keep_in_history(report, job, resolver.options());
    return output.deliver(report);
}

}  // namespace

CliCommand run_command() {
    return {.name = "run",
            .summary = "Measure commands or variants, without a verdict",
            .groups = groups::for_one_side(),
            .examples =
                "  regress run --run './bench {size}' --param size=10,1000 --metric wall --metric rss\n"
                "  regress run --variant capture/two-memcpy --tag all",
            .execute = execute_run};
}

}  // namespace regress::cli
