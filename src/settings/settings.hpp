#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "measure/sampler.hpp"
#include "process/command.hpp"
#include "results/origin.hpp"
#include "results/row_choice.hpp"
#include "util/pattern.hpp"

namespace regress {

// What holds where the user says nothing. --help quotes these.
namespace defaults {

inline constexpr double paired_threshold = 0.02;
inline constexpr double unpaired_threshold = 0.05;
inline constexpr std::size_t samples = 30;
inline constexpr std::size_t runs_for_each_benchmark = 2000;
inline constexpr int minutes = 5;
inline constexpr int short_case_seconds = 25;  // for each family on the CPU
inline constexpr std::size_t bisect_runs = 12000;
inline constexpr int bisect_minutes = 30;
inline constexpr unsigned cache_gibibytes = 20;

}  // namespace defaults

// What the user asked for, each value checked on its own. How they fit together is for the jobs to judge.
struct Settings {
    std::filesystem::path folder;  // where the user stands, or their config does
    std::string label;             // the name of the config's entry
    Origin origin;
    OptionValues recipe;

    // The sides.
    std::vector<std::string> revisions;
    std::vector<std::string> builds;
    std::vector<std::string> runs;
    std::vector<std::string> variants;
    std::vector<std::string> prepares;
    std::map<std::string, std::vector<std::string>> switches;
    std::map<std::string, std::vector<std::string>> submodules;  // revisions, by path
    Environment environment;                                     // on top of our own
    Environment run_environment;                                 // on top of that, and not for builds
    std::filesystem::path run_folder;                            // from where builds start

    // The builds.
    std::vector<std::string> artifacts;
    std::vector<std::filesystem::path> build_inputs;  // absolute
    std::size_t checkouts = 0;
    std::uint64_t cache_limit = std::uint64_t{defaults::cache_gibibytes} << 30U;

    // The benchmarks.
    std::string name;
    std::map<std::string, std::vector<std::string>> params;
    std::vector<std::string> devices;
    bool skips_absent_devices = false;
    std::string platform;  // the user's name for this kind of machine
    std::string tag = "short";
    std::optional<Pattern> filter;

    // The metrics.
    std::vector<std::string> metrics;
    std::optional<std::string> harness;  // whose results to read, or "auto"
    std::optional<Pattern> extract;
    std::string unit;
    std::optional<Better> better;

    // The verdict and its price.
    std::optional<double> threshold;
    std::vector<ThresholdRule> thresholds;  // the last that takes a row wins, also over `threshold`
    std::optional<double> margin;
    bool is_gate = false;
    bool fast = false;
    double alpha = 0.01;
    std::optional<std::size_t> samples;
    std::optional<std::size_t> max_runs;
    std::optional<double> max_time;
    std::optional<double> timeout;
    std::optional<double> build_timeout;
    Sampling sampling;
    Executor* executor = &plain_executor();

    [[nodiscard]] double threshold_for(const BenchmarkId& id, const Metric& metric, double by_default) const;

    // What the whole interval of a change has to clear.
    [[nodiscard]] double margin_for(double row_threshold) const;
};

// One for each benchmark of a config, or the command line's alone. Never empty. What belongs to the whole
// job, such as its budget, is the same in all.
using Definitions = std::vector<Settings>;

}  // namespace regress
