#include "cli/options.hpp"

#include <fmt/core.h>

#include "formats/read_results.hpp"
#include "results/document.hpp"
#include "settings/settings.hpp"
#include "util/strings.hpp"
#include "variants/table.hpp"

namespace regress {
namespace {

std::vector<std::string> variant_names() {
    std::vector<std::string> names = names_of(families());
    for (const Family& family : families()) {
        for (std::size_t variant = 0; variant < family.variants.size(); ++variant)
            names.push_back(full_name(family, {variant}));
    }
    return names;
}

}  // namespace

std::string Option::help_in_one_line() const {
    return join(split(help, '\n'), " ");
}

std::string_view program_version() {
    return REGRESS_VERSION;
}

namespace options {

OptionGroup benchmarks(std::vector<Option> own) {
    own.insert(
        own.end(),
        {
            {"run", "CMD", Repeats::yes, "A command to measure"},
            {"variant", "NAME", Repeats::yes, "A compiled-in FAMILY or FAMILY/VARIANT to measure",
             variant_names()},
            {"set", "KEY=VALUE", Repeats::yes, "A switch of the variant, such as cat=pinned for step"},
            {"param", "KEY=V,V", Repeats::yes,
             "One result for each value of {KEY}. Variants know\ncache=hot,cold and devices=1,2"},
            {"name", "TEXT", Repeats::no, "What to call the command in results"},
            {"tag",
             "TAG",
             Repeats::no,
             "A variant's short (default), long or all cases",
             {"short", "long", "all"}},
            {"filter", "REGEX", Repeats::no, "Only the benchmarks whose names match"},
            {"device",
             "NAME",
             Repeats::yes,
             "cpu, cuda[:N], hip[:N] or all (default: the best)",
             {"cpu", "cuda", "hip", "all"}},
            {"require-devices", "", Repeats::no, "Do not pass over a config's devices that are absent"},
        });
    return {"What to measure", std::move(own)};
}

OptionGroup builds() {
    return {
        "Builds",
        {
            {"build", "CMD", Repeats::yes, "Builds a side, in a private checkout. Builds are cached"},
            {"build-input", "PATH", Repeats::yes, "A file or folder outside the commit that the build reads"},
            {"artifact", "GLOB", Repeats::yes, "Build incrementally in one place, and keep only these"},
            {"checkouts", "N", Repeats::no, "Build incrementally in N lasting places, and run there"},
            {"build-timeout", "TIME", Repeats::no, "Limit for one build, such as 2h (default: none)"},
            {"cache-limit", "SIZE", Repeats::no,
             fmt::format("Keep the cache below this (default: $REGRESS_CACHE_LIMIT,\nelse {}G)",
                         defaults::cache_gibibytes)},
        }};
}

OptionGroup metrics() {
    return {
        "Metrics",
        {
            {"metric",
             "NAME",
             Repeats::yes,
             "wall (default), cpu, rss, instructions or cycles; for a\nvariant also device, throughput or a "
             "counter; for a\nharness, a column",
             {"wall", "cpu", "rss", "instructions", "cycles", "device", "throughput"}},
            {"extract", "REGEX", Repeats::no, "Take the first group's last match in the output"},
            {"read", "FORMAT", Repeats::no,
             "Take a harness's results from the output, or from the\nfile {output}. auto detects the format",
             harness_names()},
            {"unit", "UNIT", Repeats::no, "The unit of that value, such as ms or img/s"},
            {"better",
             "WAY",
             Repeats::no,
             "lower or higher (default: by the unit, else lower)",
             {"lower", "higher"}},
        }};
}

OptionGroup runs() {
    return {"Each run",
            {
                {"warmup", "N", Repeats::no,
                 "Uncounted runs before a side's first sample (default: 1; for a variant on a GPU, 0)"},
                {"prepare", "CMD", Repeats::yes, "An untimed command before each run"},
                {"env", "KEY=VALUE", Repeats::yes, "Set a variable for builds and runs"},
                {"run-env", "KEY=VALUE", Repeats::yes, "Set a variable for runs only"},
                {"folder", "PATH", Repeats::no, "Start runs in this folder of the checkout"},
                {"cpus", "LIST", Repeats::no, "Such as 2, 4-7 or all (default: one, if that is enough)"},
                {"timeout", "TIME", Repeats::no, "Limit for one run, such as 30s (default: none)"},
            }};
}

OptionGroup verdict(std::vector<Option> own) {
    own.insert(
        own.begin(),
        {
            {"threshold", "SHARE", Repeats::no,
             fmt::format("The smallest change that matters (default: {:g}%;\nagainst stored samples {:g}%)",
                         100 * defaults::paired_threshold, 100 * defaults::unpaired_threshold)},
            {"alpha", "CHANCE", Repeats::no,
             fmt::format("Chance of any false alarm in the report (default: {})", Settings().alpha)},
            {"fast", "", Repeats::no,
             "Fewer runs, by assuming that B is A times a constant.\nFor benchmarks that take minutes"},
            {"at-once", "", Repeats::no,
             "Run A and B at the same time, on two cores. For an idle\nmachine, and programs that share "
             "nothing"},
        });
    return {"Verdict and budget", std::move(own)};
}

OptionGroup config(bool chooses_benchmarks) {
    OptionGroup group{
        "Config",
        {{"config", "FILE", Repeats::no, "Read this, not the nearest regress.toml. Flags win", {}, 'c'},
         {"no-config", "", Repeats::no, "Read none"}}};
    if (chooses_benchmarks)
        group.options.push_back({"benchmark", "NAME", Repeats::yes, "Only this one of its benchmarks"});
    return group;
}

OptionGroup executor() {
    return {"Where",
            {{"executor", "NAME", Repeats::no, "local (default) or slurm", {"local", "slurm"}},
             {"jobs", "N", Repeats::no, "Builds at once; on Slurm also nodes that measure (default: 1)"},
             {"slurm", "KEY=VALUE", Repeats::yes,
              "partition, account, constraint, time, gpus, nodes, cpus or\nargs; build.KEY or run.KEY for "
              "one kind of job"}}};
}

OptionGroup formats() {
    return {"Output",
            {
                {"format",
                 "NAME",
                 Repeats::no,
                 "text (default), json, markdown, junit, html or csv",
                 {format_names.begin(), format_names.end()}},
                {"output", "FILE", Repeats::no, "Write the result here, not to standard output"},
                {"report", "FILE", Repeats::yes,
                 "Write it here too, in the format that the ending names:\n.html, .md, .xml, .csv, .json or "
                 ".txt"},
                {"all", "", Repeats::no, "List unchanged rows, however many there are"},
            }};
}

OptionGroup output() {
    OptionGroup group = formats();
    group.options.push_back({"seed", "N", Repeats::no, "Decides the order of runs (default: random)"});
    return group;
}

OptionGroup history() {
    return {
        "History",
        {history_file(),
         {"no-history", "", Repeats::no, "Do not add a commit's results to the history"},
         {"platform", "NAME", Repeats::no,
          "What to call this kind of machine in the history and in\nbaselines (default: its CPU and GPU)"}}};
}

std::vector<OptionGroup> for_one_side() {
    OptionGroup limits{"Budget", budget("no limit", defaults::minutes)};
    limits.options.insert(limits.options.begin(), samples());
    return {benchmarks({revision(), submodule()}),
            builds(),
            metrics(),
            runs(),
            limits,
            executor(),
            config(),
            output(),
            history()};
}

Option strict() {
    return {"strict", "", Repeats::no, "Exit with 4 when the verdict is inconclusive"};
}

Option margin(std::string_view by_default) {
    return {"margin", "SHARE", Repeats::no,
            fmt::format("A change's whole interval must clear this\n(default: {})", by_default)};
}

Option history_file() {
    return {"history", "FILE", Repeats::no,
            "The history's SQLite file (default: one for each project,\nin ~/.local/share/regress)"};
}

std::vector<Option> baseline() {
    return {{"baseline", "NAME", Repeats::no, "Take side A from this recording, or from DIR/FILE"},
            {"stored", "", Repeats::no, "Use its numbers, even where its code could run again"}};
}

Option revision() {
    return {"rev", "REV", Repeats::yes, "A git revision to check out and measure"};
}

Option submodule() {
    return {"submodule", "PATH=REV", Repeats::yes, "Put a revision's submodule at this commit instead"};
}

Option samples() {
    return {"runs", "N", Repeats::no,
            fmt::format("Samples of each unpaired benchmark (default: {})", defaults::samples)};
}

Option format() {
    return {"format", "NAME", Repeats::no, "text (default) or json", {"text", "json"}};
}

std::vector<Option> budget(std::string_view default_runs, int default_minutes) {
    return {{"max-runs", "N", Repeats::no, fmt::format("Runs for the whole job (default: {})", default_runs)},
            {"max-time", "TIME", Repeats::no,
             fmt::format("Time for measuring, builds apart (default: {}m, or what\nthe earliest verdict "
                         "needs). Giving either limit lifts\nthe other's default",
                         default_minutes)}};
}

}  // namespace options
}  // namespace regress
