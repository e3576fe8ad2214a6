#include "workflows/bisect/bisect.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via.hpp"
#include "settings/read_specs.hpp"
#include "workflows/bisect/check.hpp"
#include "workflows/job/job.hpp"

namespace regress::cli {
namespace {

int execute_bisect(const settings::CommandLine& arguments) {
    const settings::OptionResolver resolver = resolve(arguments);
    if (goes_elsewhere(resolver.options())) return execute_elsewhere(resolver);
    Output output(resolver);
    BisectReport report;
    resolver.options().lines.blame([&] {
        const settings::BisectOptions request = settings::read_bisect_options(resolver.options());
        const settings::JobSpec job = resolver.job();
        report = bisect::bisect(request, job, output.progress());
        bisect::add_checks(report, job.options, resolver.config().has_value());
    });
    report.ends.provenance = job::provenance_of(resolver, report.ends.provenance.seed);
    return output.deliver(report);
}

}  // namespace

CliCommand bisect_command() {
    using namespace option;
    const std::vector limits{
        max_runs.with_help("Runs for the whole job (default: 12000)"),
        max_time.with_help("Time for measuring, builds apart (default: 30m, or what\nthe earliest verdict "
                           "needs). Giving either limit lifts\nthe other's default"),
        same_output.with_help("Skip a commit whose answer is not the good one's")};
    return {.name = "bisect",
            .summary = "Find the commits, packages or switches that changed a benchmark",
            .groups = {{"Where to search",
                        {good, bad, first_parent, option::packages, source, pin, patch, over, switches, skip,
                         hunks, first_only, thorough, no_guess, fresh}},

                       groups::benchmarks(),
                       groups::builds(),
                       groups::metrics(),
                       groups::runs(),
                       groups::servers(),
                       groups::verdict(limits),
                       groups::why(),
                       groups::executor(),
                       groups::config(),
                       groups::output()},
            .examples =
                "Commands start in a private checkout; $REGRESS_ROOT names your own.\n"
                "Commits that touch the paths after -- are the first suspects.\n\n"
                "  regress bisect --good v1.4 --bad HEAD --build make --run ./bench -- src/parser\n"
                "  regress bisect --good HEAD --hunks --build make --run ./bench\n"
                "  regress bisect --packages old.txt --packages new.txt --run 'python job.py' --explain\n"
                "  regress bisect --over 2.1 --over 2.2 --over 2.3 --run 'env-{value}/bin/python b.py'\n"
                "  regress bisect --switch=-fno-plt --switch=-flto --build 'make F=\"{switches}\"' --run "
                "./bench\n"
                "  regress bisect --variant step --switch cat=pinned --switch dispatch=wrapper",
            .execute = execute_bisect,
            .takes_paths = true};
}

}  // namespace regress::cli
