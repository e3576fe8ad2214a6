#include "cli/commands.hpp"
#include "cli/jobs.hpp"
#include "cli/output.hpp"
#include "workflows/job/measure_alone.hpp"

namespace regress {
namespace {

int execute_run(const Arguments& arguments) {
    const OptionResolver resolver(arguments);
    Output output(resolver.job(), resolver.executor());
    const Definitions definitions = resolver.definitions();
    Report report;
    measure_alone(tasks_alone(definitions, report.notes), report, output.progress());
    report.provenance = provenance_of(resolver, definitions.front().sampling.seed);
    keep_in_history(report, resolver, definitions);
    return output.deliver(report);
}

}  // namespace

CliCommand run_command() {
    return {.name = "run",
            .summary = "Measure commands or variants, without a verdict",
            .groups = options::for_one_side(),
            .examples =
                "  regress run --run './bench {size}' --param size=10,1000 --metric wall --metric rss\n"
                "  regress run --variant capture/two-memcpy --tag all",
            .execute = execute_run};
}

}  // namespace regress
