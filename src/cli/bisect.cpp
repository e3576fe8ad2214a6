#include "job/bisect.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/read_settings.hpp"
#include "results/errors.hpp"

namespace regress {
namespace {

int execute_bisect(const Arguments& arguments) {
    const auto good = arguments.one("good");
    if (!good)
        throw UsageError("--good is missing; name a revision from before the change, like --good v1.4");
    Output output(arguments);
    const Settings settings = read_settings(arguments);
    BisectReport report = bisect(*good, arguments.one("bad").value_or("HEAD"), settings, output.progress());
    report.ends.provenance = provenance_of(arguments, settings);
    return output.deliver(report);
}

}  // namespace

CliCommand bisect_command() {
    return {
        .name = "bisect",
        .summary = "Find the commit that changed a benchmark",
        .groups = {options::benchmarks({{"good", "REV", Repeats::no, "A revision from before the change"},
                                        {"bad", "REV", Repeats::no, "One from after it (default: HEAD)"}}),
                   options::metrics(), options::runs(),
                   options::verdict(
                       options::budget(std::to_string(defaults::bisect_runs), defaults::bisect_minutes)),
                   options::output()},
        .examples =
            "Commands start in a private checkout; $REGRESS_ROOT names your own.\n\n"
            "  regress bisect --good v1.4 --bad HEAD --build make --run ./bench",
        .execute = execute_bisect};
}

}  // namespace regress
