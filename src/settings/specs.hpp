// What the user asked for, with each value checked on its own. Whether they fit together is for the plan to
// judge.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "git/edits.hpp"
#include "process/executor.hpp"
#include "results/limit.hpp"
#include "results/row.hpp"
#include "results/row_rules.hpp"
#include "settings/definition.hpp"
#include "stats/take.hpp"

namespace regress::settings {

// What holds where the user says nothing. A test holds --help to these.
namespace defaults {

inline constexpr double alpha = 0.01;
inline constexpr double paired_threshold = 0.02;
inline constexpr double unpaired_threshold = 0.05;
inline constexpr double gate_margin = 0.5;  // of the threshold
inline constexpr double rule_out = 0.2;     // or twice the threshold, if that is more
inline constexpr std::size_t samples = 30;
inline constexpr std::size_t runs_for_each_benchmark = 2000;
inline constexpr int minutes = 5;
inline constexpr int ready_seconds = 30;
inline constexpr int short_case_seconds = 25;  // for each family on the CPU
inline constexpr std::size_t bisect_runs = 12000;
inline constexpr int bisect_minutes = 30;
inline constexpr std::uint64_t cache_gibibytes = 20;

}  // namespace defaults

// What all benchmarks of a job share.
struct JobOptions {
    fs::path folder;       // within the project
    std::string platform;  // the user's name for this kind of machine
    double alpha = defaults::alpha;
    std::uint64_t seed = 0;
    std::optional<std::size_t> samples;
    std::optional<std::size_t> max_runs;
    std::optional<double> max_time;
    std::uint64_t cache_limit = 0;
    bool runs_each_once = false;  // whatever the budget, and with a limit in case it hangs
    process::Executor* executor = &process::plain_executor();
};

struct BuildSpec {
    std::string command;  // empty where there is nothing to build
    std::vector<std::string> artifacts;
    std::vector<fs::path> inputs;  // absolute
    std::size_t checkouts = 0;
    bool records_links = true;
    bool checks_isolation = true;
    std::optional<double> timeout;
    std::optional<Environment> environment;  // instead of the side's, where its runs need another
    std::string setup;
    std::vector<std::string> setup_inputs;  // globs
    std::vector<fs::path> patches;          // absolute

    // Whether a side must be made, and cannot simply run in the user's folder.
    [[nodiscard]] bool needs_checkout() const {
        return !command.empty() || !setup.empty() || !patches.empty();
    }
};

// In a command of a side that has a server, {port} stands for that server's port.
inline constexpr const char* port_placeholder = "port";

// With --explain, {profile} stands for a file to which the command writes a profile of its own.
inline constexpr const char* profile_placeholder = "profile";

// What is run where the metrics need no command.
inline constexpr const char* idle_command = "true";

struct ServerOptions {
    std::string command;  // empty where there is no server
    std::string ready;
    double ready_timeout = defaults::ready_seconds;
    std::optional<std::size_t> runs;  // in one life
};

// A value that a command prints.
struct ExtractSpec {
    Regex pattern;
    std::string metric;
    std::string unit;
    std::optional<stats::Take> take;
    std::optional<std::size_t> stop_after;  // matches
};

// With --over, {value} stands for each of its values.
inline constexpr const char* value_placeholder = "value";

// Where a side is built and run, if places are what the job compares.
struct VenueSpec {
    std::string via;
    std::string build;
};

// How one side is made and run.
struct SideSpec {
    fs::path folder;                           // where the user stands, or their config does
    std::string revision;                      // empty for the working tree
    std::shared_ptr<const git::Edits> pinned;  // files that it has in place of its own
    Params submodules;                         // revisions, by path
    fs::path packages;                         // a list or an environment, if it is to run in one
    Params releases;                           // in place of the versions there, by name
    BuildSpec build;
    Environment environment;            // on top of our own
    Environment run_environment;        // on top of that, and not for builds
    fs::path run_folder;                // from where builds start
    std::vector<std::string> commands;  // or globs of kernels; for a side alone, each is a benchmark
    std::string program;                // that holds the variants; empty for the compiled-in ones
    Params switches;                    // of a variant
    std::string prepare;
    ServerOptions server;
    std::vector<ExtractSpec> extracts;
    std::optional<VenueSpec> venue;  // then nothing is built or run here

    // Whether the build command or an --env value holds the placeholder, and whether anything at all does.
    [[nodiscard]] bool affects_build(const std::string& placeholder) const;
    [[nodiscard]] bool uses(const std::string& placeholder) const;
};

// What the user has set side by side, rather than once for both.
struct SideDifferences {
    bool revision = false;
    bool build = false;
    bool prepare = false;
    bool server = false;
    bool program = false;
    bool command = false;
    bool switches = false;
    bool venue = false;
    bool packages = false;

    [[nodiscard]] bool in_set_up() const {
        return revision || build || prepare || server || program || venue || packages;
    }
};

// Which rows to make, and how to judge them.
struct RowSpec {
    std::optional<std::string> harness;  // whose results to read, or "auto"
    std::optional<Regex> filter;
    std::optional<std::array<Regex, 2>> pair;  // which of a suite's benchmarks are A, and which B
    std::vector<std::string> metrics;
    std::optional<Better> better;
    Threshold threshold;
    std::vector<ThresholdRule> thresholds;  // the last that takes a row wins, also over `threshold`
    std::optional<double> margin;
    double default_margin = 0;  // as a share of the row's threshold
    double precision = 0;
    bool fast = false;
    std::optional<std::size_t> layouts;  // absent: as many as a small change needs
    bool explain = false;                // a row that has changed is profiled
    std::optional<Regex> timing_loop;
    bool same_output = false;  // a row fails if its sides print different answers
    std::vector<Limit> limits;

    // As a share. Where A's typical value is known, that takes in the threshold's amount.
    [[nodiscard]] double threshold_for(const BenchmarkId& id, const Metric& metric, double by_default,
                                       double level = 0) const;
    // That amount, in the metric's unit, or 0.
    [[nodiscard]] double least_amount_for(const BenchmarkId& id, const Metric& metric) const;

    // What the whole interval of a change has to clear.
    [[nodiscard]] double margin_for(double row_threshold) const;
};

// What is measured. Each has its own kind of runner.
enum class Subject : std::uint8_t { command, suite, compiled_in_variants, own_variants, build, kernels };

// One [[benchmark]] of a config, or the command line's: commands, a harness's suite, or variants.
struct BenchmarkSpec {
    std::string label;  // the name of the config's entry
    Definition definition;
    ConfigLines lines;
    std::vector<SideSpec> sides;  // A and B, or one that is measured alone or at each point of a search
    SideDifferences differences;
    std::string name;
    std::vector<std::string> variants;
    std::string tag;
    std::map<std::string, std::vector<std::string>> params;
    std::vector<std::string> devices;
    bool skips_absent_devices = false;
    RowSpec rows;
    std::optional<std::size_t> warmups;
    std::optional<process::Cpus> cpus;
    std::optional<double> timeout;
    fs::path input;
    std::set<int> accepted_exits;
    std::vector<std::string> forbidden_output;  // patterns
    bool checks_isolation = true;
    bool is_sliced = false;
    bool could_be_sliced = false;
    std::size_t side_of_b = 1;  // which of the job's sides its B is, where there are more than two

    // Of its runs. Its build may be timed as well.
    [[nodiscard]] Subject subject() const {
        if (definition.has(option::kernels)) return Subject::kernels;
        if (variants.empty()) return rows.harness ? Subject::suite : Subject::command;
        return has_program() ? Subject::own_variants : Subject::compiled_in_variants;
    }
    [[nodiscard]] bool has_program() const { return !sides.front().program.empty(); }
    [[nodiscard]] bool uses(const std::string& placeholder) const;
};

struct JobSpec {
    JobOptions options;
    std::vector<BenchmarkSpec> benchmarks;  // never empty
};

// What a bisect is to search: commits if there is a `good` one, otherwise values, switches or packages.
struct BisectOptions {
    using SideAt = std::function<const SideSpec*(const BenchmarkSpec&, const std::string& commit)>;

    std::string good;
    std::string bad = "HEAD";
    std::vector<std::string> paths;
    bool first_parent = false;
    std::vector<std::string> values;
    std::vector<std::string> switches;
    std::vector<std::string> packages;  // the two ends
    Params sources;                     // repositories, by the name of their package
    Params pins;                        // repositories, by the file that names a commit of theirs
    std::vector<std::string> skips;
    bool hunks = false;
    bool stops_at_first = false;
    bool is_thorough = false;
    bool guesses = true;  // from profiles of the ends, which commits to try first
    bool fresh = false;
    bool seed_is_given = false;
    SideAt side_at;  // where commits differ in how they are built
};

// The two values of --param that variants understand.
struct VariantParams {
    static constexpr const char* cache_name = "cache";
    static constexpr const char* devices_name = "devices";

    // Throws UsageError for a value that will not do.
    explicit VariantParams(const Params& params);

    static bool has(const std::string& name) { return name == cache_name || name == devices_name; }

    bool cold = false;
    std::size_t devices = 1;
};

}  // namespace regress::settings
