#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "workflows/history/keep.hpp"
#include "workflows/job/job.hpp"

namespace regress {
namespace {

int execute_run(const CommandLine& arguments) {
    const OptionResolver resolver = resolve(arguments);
    Output output(resolver);
    const JobSpec job = resolver.job();
    Report report = measure_alone(job, output.progress());
    report.provenance = provenance_of(resolver, job.options.seed);
    keep_in_history(report, job, resolver.options());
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

}  // namespace regress
