#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/read_settings.hpp"
#include "job/measure_alone.hpp"

namespace regress {
namespace {

int execute_run(const Arguments& arguments) {
    Output output(arguments);
    const Settings settings = read_settings(arguments);
    Report report = measure_alone(settings, plan_each(settings), output.progress());
    report.provenance = provenance_of(arguments, settings);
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
