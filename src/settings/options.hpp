// Every option, described once. The parser, --help, the manual, the completions, the keys of regress.toml and
// its schema are all made from this table.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "util/errors.hpp"

namespace regress::settings {

enum class ValueType : std::uint8_t {
    flag,
    text,
    choice,
    pattern,
    share,
    duration,
    size,
    count,
    cpus,
    plain,  // text, which a config may also give as a number
    // These may be given several times.
    texts,
    plains,
    patterns,
    thresholds,  // shares, times or sizes
    variables,   // each is NAME=VALUE
    matrix,      // the same, and a name may have several values
    // These hold other keys of a config.
    table,
    tables,
};

// Where regress.toml can set an option. One of the first kind may still be a key of a table such as [ci].
enum class Scope : std::uint8_t { command, job, benchmark };

// What an option decides. A gate acts on each role in its own way when a branch changes the option.
enum class Role : std::uint8_t {
    workload,      // what a run does, which way is better, and what counts as success
    selection,     // which rows there are
    build,         // how a side is made
    judgement,     // what the sides are, how pairs are taken, and what passes
    budget,        // how much may be spent
    presentation,  // what is shown and kept
};

struct OptionTraits {
    std::string_view choices;  // parted by spaces; unless the type is `choice`, only for a shell to offer
    std::string_view plural;   // another name for its key
    std::uint64_t least = 0;   // of a count
    bool is_path = false;      // which a config gives from its own folder
    char letter = 0;           // of its short form
};

struct Option {
    ValueType type;
    Scope scope;
    Role role;
    std::string_view name;        // without dashes
    std::string_view value_name;  // for --help; empty for a flag
    std::string_view help;
    OptionTraits traits;

    [[nodiscard]] bool repeats() const { return type >= ValueType::texts; }
    [[nodiscard]] std::vector<std::string> choices() const;

    // The same option, as another command describes it.
    [[nodiscard]] Option with_help(std::string_view text) const {
        return {type, scope, role, name, value_name, text, traits};
    }

    operator Place() const { return Place::of_option(name); }
    bool operator==(const Option& other) const { return name == other.name && help == other.help; }
};

// An option whose type the compiler knows, so that `OptionSet::get` returns the right one.
template <ValueType value_type>
struct TypedOption : Option {
    constexpr TypedOption(Scope its_scope, Role its_role, std::string_view its_name,
                          std::string_view its_value_name, std::string_view its_help,
                          OptionTraits its_traits = {})
        : Option{value_type, its_scope, its_role, its_name, its_value_name, its_help, its_traits} {}
};

namespace option {

using enum Scope;
using Flag = TypedOption<ValueType::flag>;
using Text = TypedOption<ValueType::text>;
using Texts = TypedOption<ValueType::texts>;
using OneOf = TypedOption<ValueType::choice>;
using Count = TypedOption<ValueType::count>;
using Share = TypedOption<ValueType::share>;
using Duration = TypedOption<ValueType::duration>;
using Variables = TypedOption<ValueType::variables>;
using Matrix = TypedOption<ValueType::matrix>;
using Expression = TypedOption<ValueType::pattern>;
using Expressions = TypedOption<ValueType::patterns>;
using Thresholds = TypedOption<ValueType::thresholds>;

// clang-format off
inline constexpr Texts
    rev{job, Role::judgement, "rev", "REV", "A git revision to check out and measure"},
    a{job, Role::judgement, "a", "FILE", "Stored results for side A: a file, a folder, or -", {.is_path = true}},
    b{job, Role::judgement, "b", "FILE", "The same for side B", {.is_path = true}},
    run{benchmark, Role::workload, "run", "CMD", "A command to measure"},
    variant{benchmark, Role::workload, "variant", "NAME", "A FAMILY or FAMILY/VARIANT to measure: the program's,\nor else a compiled-in one"},
    program{benchmark, Role::workload, "program", "CMD", "A program with variants of your own. Without --variant,\nall of its families are measured"},
    kernels{benchmark, Role::workload, "kernels", "GLOB", "Files or folders whose GPU code is read, and not run"},
    device{benchmark, Role::selection, "device", "NAME", "cpu, cuda[:N], hip[:N] or all (default: the best)",
           {"cpu cuda hip all", "devices"}},
    build{command, Role::build, "build", "CMD", "Builds a side, in a private checkout. Builds are cached"},
    build_input{benchmark, Role::build, "build-input", "PATH", "A file or folder outside the commit that the build reads"},
    setup_input{benchmark, Role::build, "setup-input", "GLOB", "The files that --setup reads. It sees no others"},
    patch{command, Role::build, "patch", "FILE", "Apply this to each commit where it applies", {.is_path = true}},
    packages{command, Role::judgement, "packages", "PATH",
             "An environment to run in: a requirements file, uv.lock,\npackage-lock.json, conda's list, or its own folder", {.is_path = true}},
    source{command, Role::selection, "source", "NAME=REPO", "Go on among the commits between two releases of NAME"},
    pin{command, Role::selection, "pin", "FILE=REPO", "FILE holds a commit or tag of REPO. Go on among its commits"},
    artifact{benchmark, Role::build, "artifact", "GLOB", "Build incrementally in one place, and keep only these"},
    metric{benchmark, Role::selection, "metric", "NAME", "wall (default), cpu, rss, instructions, cycles, size:FILE,\nbuild or failures; for a variant also device, "
           "throughput\nor a counter; for a harness, a column",
           {"wall cpu rss instructions cycles build failures device throughput", "metrics"}},
    unit{benchmark, Role::workload, "unit", "UNIT", "The unit of each such value, such as ms or img/s"},
    prepare{benchmark, Role::workload, "prepare", "CMD", "An untimed command before each run"},
    server{benchmark, Role::workload, "server", "CMD", "Started anew for each sample, on a free {port}"},
    workload{benchmark, Role::judgement, "workload", "GLOB",
             "Files of the benchmark itself, such as its source. A gate\nalso gives both sides the same copy of them"},
    report{job, Role::presentation, "report", "FILE",
           "Write it here too, in the format that the ending names:\n.html, .md, .xml, .csv, .json, .txt or .folded",
           {.plural = "reports", .is_path = true}},
    via{job, Role::judgement, "via", "CMD",
        "Build and run where CMD followed by sh gives a shell, such\nas 'ssh box'. Given for each side, or with {value}, the\nplaces are what is compared"},
    only_benchmark{command, Role::selection, "benchmark", "NAME", "Only this one of its benchmarks"},
    switches{command, Role::selection, "switch", "WORD", "Instead of commits: a word for {switches}, or a variant's\nKEY=VALUE"},
    skip{command, Role::selection, "skip", "REV", "A commit, a range A..B or a value not to try"},
    paths{command, Role::selection, "paths", "PATH", "Commits that touch these are the first suspects"},
    forget{command, Role::selection, "forget", "REV", "Drop the results of this commit, or of A..B. --filter,\n--metric and --platform say which"},
    import_from{command, Role::selection, "import", "FILE", "Add an export, another history, a CSV, a data.js or\nasv's results to it"};

inline constexpr Text
    take{benchmark, Role::workload, "take", "WHICH", "Of several matches in one run: last (default), first,\nmedian, mean, min, max, sum, or a percentile such as p99",
         {"last first median mean min max sum p90 p99"}},
    setup{benchmark, Role::build, "setup", "CMD", "Installs dependencies, once for each content of its inputs.\nEvery checkout gets what it leaves"},
    name{benchmark, Role::selection, "name", "TEXT", "What to call the command in results"},
    ready{benchmark, Role::workload, "ready", "CMD", "Succeeds once the server is ready (default: when its\n{port} takes a connection)"},
    input{benchmark, Role::workload, "input", "FILE", "Standard input for each run, from where it starts"},
    folder{benchmark, Role::workload, "folder", "PATH", "Start runs in this folder of the checkout"},
    baseline{job, Role::judgement, "baseline", "NAME", "Take side A from this recording, or from DIR/FILE"},
    platform{job, Role::judgement, "platform", "NAME",
             "What to call this kind of machine in the history and in\nbaselines (default: its CPU and GPU)"},
    output{job, Role::presentation, "output", "FILE", "Write the result here, not to standard output", {.is_path = true}},
    history{job, Role::presentation, "history", "FILE",
            "The history's SQLite file (default: one for each project,\nin ~/.local/share/regress)", {.is_path = true}},
    config{command, Role::selection, "config", "FILE", "Read this, not the nearest regress.toml. Flags win", {.letter = 'c'}},
    against{command, Role::judgement, "against", "BRANCH",
            "Compare with its merge base (default: the pull request's\ntarget, or the main branch)"},
    good{command, Role::selection, "good", "REV", "A revision from before the change"},
    bad{command, Role::selection, "bad", "REV", "One from after it (default: HEAD)"},
    tip{command, Role::selection, "rev", "REV", "Follow the commits that lead to this (default: HEAD)"},
    old_name{command, Role::selection, "rename", "NAME", "Give this benchmark's results the name after --to"},
    new_name{command, Role::selection, "to", "NAME", "The new name, which may have results already"},
    export_to{command, Role::presentation, "export", "FILE", "Write it as JSON, and show nothing"},
    commit{command, Role::selection, "commit", "REV", "The imported files are a harness's results for this"};

inline constexpr Flag
    require_devices{benchmark, Role::judgement, "require-devices", "", "Do not pass over a config's devices that are absent"},
    fast{benchmark, Role::judgement, "fast", "",
         "Fewer runs, by assuming that B is A times a constant.\nFor benchmarks that take minutes"},
    sliced{benchmark, Role::judgement, "sliced", "", "Keep A and B alive and let them take turns of milliseconds.\nFar less noise, for programs that compute"},
    explain{benchmark, Role::presentation, "explain", "", "Profile what changed, and name the functions"},
    hunks{command, Role::presentation, "hunks", "",
          "Go on inside the culprit to the hunks that cause it. With\n--good HEAD, inside the uncommitted work"},
    same_output{benchmark, Role::judgement, "same-output", "", "Fail if the sides print different answers"},
    no_isolation_check{benchmark, Role::judgement, "no-isolation-check", "", "Do not check that each side runs its own code"},
    stored{job, Role::judgement, "stored", "", "Use its numbers, even where its code could run again"},
    at_once{job, Role::judgement, "at-once", "",
            "Run A and B at the same time, on two cores. For an idle\nmachine, and programs that share nothing"},
    strict{job, Role::judgement, "strict", "", "Exit with 4 when the verdict is inconclusive"},
    all{job, Role::presentation, "all", "", "List unchanged rows, however many there are"},
    verbose{job, Role::presentation, "verbose", "", "Show every note, and long commands in full"},
    no_history{job, Role::presentation, "no-history", "", "Do not add a commit's results to the history"},
    no_config{command, Role::selection, "no-config", "", "Read none"},
    bisect{command, Role::presentation, "bisect", "", "Find the commits behind what regressed"},
    no_bisect{command, Role::presentation, "no-bisect", "", "Do not, whatever the config says"},
    first_parent{command, Role::selection, "first-parent", "", "Stay outside merged branches"},
    first_only{command, Role::budget, "first", "", "Stop at the first culprit"},
    thorough{command, Role::budget, "thorough", "", "Look for further culprits down to the threshold"},
    no_guess{command, Role::budget, "no-guess", "", "Do not profile the ends to choose the first builds"},
    fresh{command, Role::budget, "fresh", "", "Start over, rather than go on with an unfinished search"},
    no_try{command, Role::budget, "no-try", "", "Write the config without building or running anything"},
    print{command, Role::presentation, "print", "", "Print the config, and write nothing"},
    schema{command, Role::presentation, "schema", "", "Print the JSON Schema of regress.toml, for editors"},
    failures{command, Role::selection, "failures", "", "Forget only the builds that failed"};

// The first choice is the default.
inline constexpr OneOf
    tag{benchmark, Role::selection, "tag", "TAG", "A variant's short (default), long or all cases", {"short long all"}},
    read{benchmark, Role::workload, "read", "FORMAT",
         "Take a harness's results from the output, or from the\nfile {output}. auto detects the format"},  // its choices come from the readers
    better{benchmark, Role::workload, "better", "WAY", "lower or higher (default: by the unit, else lower)",
           {"lower higher"}},
    format{job, Role::presentation, "format", "NAME", "text (default), json, markdown, junit, html, csv or folded",
           {.choices = "text json markdown junit html csv folded"}},
    executor{command, Role::judgement, "executor", "NAME", "local (default) or slurm", {.choices = "local slurm"}},
    inconclusive{command, Role::judgement, "inconclusive", "", "Whether such a row may pass (the default)", {.choices = "pass fail"}},
    plain_format{command, Role::presentation, "format", "NAME", "text (default) or json", {.choices = "text json"}},
    manual_format{command, Role::presentation, "format", "NAME", "man (default) or markdown", {.choices = "man markdown"}};

inline constexpr Count
    checkouts{benchmark, Role::build, "checkouts", "N", "Build incrementally in N fixed places, and run there", {.least = 2}},
    warmup{benchmark, Role::workload, "warmup", "N",
           "Uncounted runs before a side's first sample (default: 1;\nfor a variant on a GPU, 0)"},
    server_runs{benchmark, Role::workload, "server-runs", "N",
                "Runs in one life of a server, which is one sample\n(default: as many as take as long as its start)", {.least = 1}},
    stop_after{benchmark, Role::workload, "stop-after", "N", "End a run, as a success, at its Nth match", {.least = 1}},
    layouts{benchmark, Role::judgement, "layouts", "N",
            "Judge over N code layouts a side, or with 0 never\n(default: only to check a change under 30%)"},
    max_runs{job, Role::budget, "max-runs", "N", "Runs for the whole job (default: 2000 a benchmark)", {.least = 1}},
    runs{job, Role::budget, "runs", "N", "Samples of each unpaired benchmark (default: 30)", {.least = 1}},
    jobs{job, Role::budget, "jobs", "N", "Builds at once; on Slurm also nodes that measure (default: 1)", {.least = 1}},
    fail_within{command, Role::judgement, "fail-within", "N",
                "Exit with 1 if the newest N commits show a regression,\nand with 4 if that is left open", {.least = 1}},
    seed{job, Role::judgement, "seed", "N", "Decides the order of runs (default: $REGRESS_SEED,\nelse random)"};

inline constexpr Thresholds
    threshold{benchmark, Role::judgement, "threshold", "SHARE", "The smallest change that matters (default: 2%;\nagainst stored samples 5%). Give a time or a size,\nsuch as 10ns, and a change must reach that too"};

inline constexpr Share
    margin{benchmark, Role::judgement, "margin", "SHARE", "A change's whole interval must clear this\n(default: 0)"},
    precision{benchmark, Role::judgement, "precision", "SHARE", "Go on until each interval reaches no further than this\nfrom its middle, such as 1%"},
    rule_out{command, Role::judgement, "rule-out", "SHARE",
             "An inconclusive row passes only if it rules out this\nslowdown (default: 20%, or twice its threshold)"},
    alpha{job, Role::judgement, "alpha", "CHANCE", "Chance of any false alarm in the report (default: 0.01)"};

inline constexpr Duration
    build_timeout{benchmark, Role::budget, "build-timeout", "TIME", "Limit for one build, such as 2h (default: none)"},
    ready_timeout{benchmark, Role::workload, "ready-timeout", "TIME", "Limit for a server to get ready (default: 30s)"},
    timeout{benchmark, Role::budget, "timeout", "TIME", "Limit for one run, such as 30s (default: none)"},
    max_time{job, Role::budget, "max-time", "TIME",
             "Time for measuring, builds apart (default: 5m, or what\nthe earliest verdict needs). Giving either "
             "limit lifts\nthe other's default"};

inline constexpr Variables
    env{job, Role::workload, "env", "KEY=VALUE", "Set a variable for builds and runs"},
    run_env{benchmark, Role::workload, "run-env", "KEY=VALUE", "Set a variable for runs only"},
    slurm{job, Role::judgement, "slurm", "KEY=VALUE",
          "partition, account, constraint, time, gpus, nodes, cpus or\nargs; build.KEY or run.KEY for one kind of job"};

inline constexpr Matrix
    set{benchmark, Role::workload, "set", "KEY=VALUE", "A switch of the variant, such as cat=pinned for step"},
    param{benchmark, Role::selection, "param", "KEY=V,V",
          "One result for each value of {KEY}. Variants know\ncache=hot,cold and devices=1,2",
          {.plural = "params"}},
    release{command, Role::judgement, "release", "NAME=VERSION", "Put one of the --packages at this version instead"},
    submodule{job, Role::judgement, "submodule", "PATH=REV", "Put a revision's submodule at this commit instead"};

inline constexpr Expression
    filter{benchmark, Role::selection, "filter", "REGEX", "Only the benchmarks whose names match"},
    timing_loop{benchmark, Role::presentation, "timing-loop", "REGEX",
                "The function in which a benchmark times itself. A profile\nis cut down to it, and scaled to the reported value"};

inline constexpr Expressions
    extract{benchmark, Role::workload, "extract", "REGEX", "Take the first group of a match in the output. Of\nseveral, each is named by its (?P<name>...)"},
    fail_on{benchmark, Role::workload, "fail-on", "REGEX", "Fail a run that prints a line which matches"},
    pair{command, Role::selection, "pair", "REGEX", "Twice: set the suite's benchmarks that match the first\nagainst those that match the second"};

inline constexpr TypedOption<ValueType::cpus>
    cpus{benchmark, Role::workload, "cpus", "LIST", "Such as 2, 4-7 or all (default: one, if that is enough)"};
inline constexpr TypedOption<ValueType::size>
    cache_limit{job, Role::budget, "cache-limit", "SIZE", "Keep the cache below this (default: $REGRESS_CACHE_LIMIT,\nelse 20G)"};
inline constexpr TypedOption<ValueType::plains>
    accept_exit{benchmark, Role::workload, "accept-exit", "CODE", "An exit code besides 0 that is no failure"},
    limit{benchmark, Role::judgement, "limit", "AMOUNT", "Fail a row whose median is worse than this, such as 100ms"},
    over{command, Role::selection, "over", "VALUE", "Instead of commits: the values of {value}, oldest first"};

// All that a job takes. Baselines and histories hold digests of options in this order, so it must not change.
inline constexpr auto of_a_job = std::to_array<const Option*>({
    &name, &run, &variant, &set, &param, &tag, &filter, &device, &require_devices, &metric, &extract,
    &take, &stop_after, &unit, &read, &better,
    &warmup, &prepare, &env, &run_env, &folder, &input, &accept_exit, &cpus, &timeout, &server, &ready, &ready_timeout,
    &server_runs, &program, &kernels,
    &workload, &build, &build_input, &artifact, &checkouts, &build_timeout, &same_output, &no_isolation_check, &threshold, &margin,
    &precision, &rule_out, &fast, &sliced, &layouts, &explain, &timing_loop, &rev, &submodule, &baseline, &stored, &platform, &a, &b,
    &pair, &at_once, &alpha, &max_runs, &max_time, &runs, &strict, &cache_limit, &format, &output, &report, &all, &history,
    &no_history, &seed, &executor, &jobs, &slurm, &config, &no_config, &only_benchmark, &against, &inconclusive, &bisect, &no_bisect,
    &good, &bad, &first_parent, &paths, &over, &switches, &skip, &hunks, &first_only, &thorough, &no_guess, &fresh,
    &via, &verbose,
    &setup, &setup_input, &patch, &packages, &release, &source, &pin,
    &fail_within, &forget, &old_name, &new_name,
    &fail_on, &limit});
// clang-format on

}  // namespace option
}  // namespace regress::settings

namespace regress {
namespace option = settings::option;
}
