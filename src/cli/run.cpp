#include <algorithm>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via.hpp"
#include "workflows/history/history.hpp"
#include "workflows/history/range.hpp"
#include "workflows/job/job.hpp"

namespace regress::cli {
namespace {

bool names_a_range(const settings::OptionSet& options) {
    const std::vector<std::string> revisions = options.all(option::rev);
    const bool is_range = std::ranges::any_of(revisions, history::is_range);
    if (is_range && revisions.size() > 1)
        throw OptionError(option::rev, "a range stands alone; give it once");
    if (is_range && options.has(option::submodule))
        throw OptionError(option::submodule,
                          "with it, the results are not those of the range's commits; leave it out");
    if (!is_range && options.has(option::fresh))
        throw OptionError(option::fresh, " does nothing without --rev A..B; give that too, or leave it out");
    return is_range;
}

int execute_run(const settings::CommandLine& arguments) {
    settings::OptionResolver resolver = resolve(arguments);
    const bool is_range = names_a_range(resolver.options());
    if (goes_elsewhere(resolver.options())) return execute_elsewhere(resolver);
    Output output(resolver);
    const auto measure = [&](const settings::JobSpec& job) {
        Report report = job::measure_alone(job, output.progress());
        report.provenance = job::provenance_of(resolver, job.options.seed);
        return report;
    };
    if (is_range) return output.deliver(history::measure_range(resolver, output.progress(), measure));
    const settings::JobSpec job = resolver.job();
    Report report = measure(job);
    history::keep_in_history(report, job, resolver.options());
    return output.deliver(report);
}

}  // namespace

CliCommand run_command() {
    std::vector<OptionGroup> all = groups::for_one_side();
    for (OptionGroup& group : all) {
        if (group == groups::history())
            group.options.push_back(
                option::fresh.with_help("With --rev A..B, also measure the commits that it has"));
    }
    return {.name = "run",
            .summary = "Measure commands or variants, without a verdict",
            .groups = all,
            .examples =
                "With --rev A..B, it measures each commit after A up to B, to fill the history.\n\n"
                "  regress run --run './bench {size}' --param size=10,1000 --metric wall --metric rss\n"
                "  regress run --variant capture/two-memcpy --tag all\n"
                "  regress run --rev HEAD~3..HEAD --run ./bench",
            .execute = execute_run};
}

}  // namespace regress::cli
