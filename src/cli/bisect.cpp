#include "workflows/bisect/bisect.hpp"

#include "cli/commands.hpp"
#include "cli/jobs.hpp"
#include "cli/output.hpp"
#include "util/errors.hpp"

namespace regress {
namespace {

BisectOptions read_bisect_options(const Arguments& arguments) {
    const bool of_commits = arguments.has("good") || arguments.has("bad") || arguments.has("first-parent") ||
                            !arguments.paths.empty();
    const int kinds = static_cast<int>(of_commits) + static_cast<int>(arguments.has("over")) +
                      static_cast<int>(arguments.has("switch"));
    if (kinds > 1)
        throw UsageError("commits, --over and --switch do not mix; search one kind of thing at a time");
    if (!arguments.has("good") && (of_commits || kinds == 0)) {
        throw UsageError(
            "--good is missing; name a revision from before the change, like --good v1.4, or give --over or "
            "--switch");
    }
    return {.good = arguments.one("good").value_or(""),
            .bad = arguments.one("bad").value_or("HEAD"),
            .paths = arguments.paths,
            .first_parent = arguments.has("first-parent"),
            .values = arguments.all("over"),
            .switches = arguments.all("switch"),
            .skips = arguments.all("skip"),
            .fresh = arguments.has("fresh"),
            .seed_is_given = arguments.has("seed")};
}

int execute_bisect(const Arguments& arguments) {
    const OptionResolver resolver(arguments);
    Output output(resolver.job(), resolver.executor());
    BisectReport report;
    Definitions definitions;
    resolver.job().origin.blame([&] {
        const BisectOptions request = read_bisect_options(resolver.job());
        definitions = resolver.definitions();
        report = bisect(request, definitions, output.progress());
    });
    report.ends.provenance = provenance_of(resolver, report.ends.provenance.seed);
    add_checks(report, resolver, definitions);
    return output.deliver(report);
}

OptionGroup where_to_search() {
    return {"Where to search",
            {
                {"good", "REV", Repeats::no, "A revision from before the change"},
                {"bad", "REV", Repeats::no, "One from after it (default: HEAD)"},
                {"first-parent", "", Repeats::no, "Stay outside merged branches"},
                {"over", "VALUE", Repeats::yes, "Instead of commits: the values of {value}, oldest first"},
                {"switch", "WORD", Repeats::yes,
                 "Instead of commits: a word for {switches}, or a variant's\nKEY=VALUE"},
                {"skip", "REV", Repeats::yes, "A commit, a range A..B or a value not to try"},
                {"fresh", "", Repeats::no, "Start over, rather than go on with an unfinished search"},
            }};
}

}  // namespace

CliCommand bisect_command() {
    return {.name = "bisect",
            .summary = "Find the commits, versions or switches that changed a benchmark",
            .groups = {where_to_search(), options::benchmarks({}), options::builds(), options::metrics(),
                       options::runs(),
                       options::verdict(
                           options::budget(std::to_string(defaults::bisect_runs), defaults::bisect_minutes)),
                       options::executor(), options::config(), options::output()},
            .examples =
                "Commands start in a private checkout; $REGRESS_ROOT names your own.\n"
                "Commits that touch the paths after -- are the first suspects.\n\n"
                "  regress bisect --good v1.4 --bad HEAD --build make --run ./bench -- src/parser\n"
                "  regress bisect --over 2.1 --over 2.2 --over 2.3 --run 'env-{value}/bin/python b.py'\n"
                "  regress bisect --switch=-fno-plt --switch=-flto --build 'make F=\"{switches}\"' --run "
                "./bench\n"
                "  regress bisect --variant step --switch cat=pinned --switch dispatch=wrapper",
            .execute = execute_bisect,
            .takes_paths = true};
}

}  // namespace regress
