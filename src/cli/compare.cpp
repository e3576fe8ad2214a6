#include "job/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/read_settings.hpp"
#include "cli/recipe.hpp"
#include "job/against_baseline.hpp"
#include "job/compare_files.hpp"
#include "job/site.hpp"
#include "process/signals.hpp"
#include "results/errors.hpp"

namespace regress {
namespace {

int against_baseline(const std::string& name, const Arguments& arguments) {
    Output output(arguments);
    const std::filesystem::path root = project_root(std::filesystem::current_path());
    const Baseline baseline = Baselines(root).load(name);
    const Arguments merged = with_recipe(arguments, baseline.recipe);
    const bool runs_as_recorded = !arguments.has("run") && merged.has("run");
    Settings settings =
        read_settings(merged, runs_as_recorded ? std::filesystem::weakly_canonical(root / baseline.folder)
                                               : std::filesystem::current_path());
    // The same devices again, even where a better one has appeared. A harness picks its own.
    if (settings.devices.empty() && !settings.harness) {
        for (const Row& row : baseline.recording.rows) settings.devices.push_back(row.id.device);
    }

    Report report = compare_with_baseline(baseline, settings,
                                          overrides_selection(arguments) ? Coverage::part : Coverage::whole,
                                          output.progress());
    report.provenance = provenance_of(arguments, settings);
    return output.deliver(report);
}

constexpr const char* file_operand = "FILE";

int of_files(const Arguments& arguments) {
    std::vector<std::string> a = arguments.all("a");
    std::vector<std::string> b = arguments.all("b");
    if (const auto name = arguments.one("baseline")) {
        const Baselines baselines(project_root(std::filesystem::current_path()));
        std::ignore = baselines.load(*name);
        a.push_back(name->find('/') != std::string::npos
                        ? *name
                        : std::filesystem::proximate(baselines.path_of(*name)).string());
    }
    constexpr std::array for_files{"FILE",   "a",         "b",     "baseline", "filter", "metric", "read",
                                   "better", "threshold", "alpha", "strict",   "format", "output", "seed"};
    for (const auto& [option, values] : arguments.values) {
        if (std::ranges::count(for_files, option) > 0) continue;
        const std::string word = arguments.has(file_operand) ? arguments.all(file_operand).front() : "";
        throw UsageError(
            word.empty()
                ? fmt::format("--{} is for running benchmarks; leave it out with result files", option)
                : fmt::format("unexpected '{}' beside --{}; put a command in quotes after --run, or give "
                              "only result files",
                              word, option));
    }
    for (const std::string& file : arguments.all(file_operand)) {
        if (!a.empty() && !b.empty())
            throw UsageError(
                fmt::format("'{}' is one too many; give several files for a side with --a and --b", file));
        (a.empty() ? a : b).push_back(file);
    }
    if (a.empty() || b.empty())
        throw UsageError(
            fmt::format("'{}' has nothing to be compared with; give two files, like old.json new.json",
                        (a.empty() ? b : a).front()));
    Output output(arguments);
    const Settings settings = read_settings(arguments);
    obey_signals();
    Report report = compare_files(a, b, settings);
    report.provenance = provenance_of(arguments, settings);
    return output.deliver(report);
}

int execute_compare(const Arguments& arguments) {
    if (arguments.has(file_operand) || arguments.has("a") || arguments.has("b")) return of_files(arguments);
    if (const auto name = arguments.one("baseline")) return against_baseline(*name, arguments);
    if (arguments.has("runs"))
        throw UsageError(
            "--runs is for --baseline: pairs go on until there is a verdict; limit them with --max-runs");
    Output output(arguments);
    const Settings settings = read_settings(arguments);
    Report report = compare(settings, output.progress());
    report.provenance = provenance_of(arguments, settings);
    return output.deliver(report);
}

}  // namespace

CliCommand compare_command() {
    std::vector<Option> limits =
        options::budget(fmt::format("{} a benchmark", defaults::runs_for_each_benchmark), defaults::minutes);
    limits.back().help += fmt::format(". A family's short cases get {}s", defaults::short_case_seconds);
    limits.push_back(options::samples());
    limits.push_back({"strict", "", Repeats::no, "Exit with 4 when the verdict is inconclusive"});
    return {.name = "compare",
            .summary = "Judge B against A, or the present against a baseline",
            .operand = file_operand,
            .operand_repeats = Repeats::yes,
            .groups = {options::benchmarks(
                           {options::revision(),
                            options::submodule(),
                            {"baseline", "NAME", Repeats::no,
                             "Take side A from this recording, or from DIR/FILE"},
                            {"a", "FILE", Repeats::yes, "Stored results for side A: a file, a folder, or -"},
                            {"b", "FILE", Repeats::yes, "The same for side B"}}),
                       options::builds(), options::metrics(), options::runs(), options::verdict(limits),
                       options::output()},
            .examples =
                "Given twice, --run, --variant, --rev, --build and --prepare name A, then B.\n"
                "Given once they serve both, except --rev: that is A, against the working tree.\n\n"
                "  regress compare --run ./old --run ./new\n"
                "  regress compare --rev main --build make --run ./bench\n"
                "  regress compare --variant cat --device all\n"
                "  regress compare --variant step --set cat=pinned\n"
                "  regress compare old.json new.json\n"
                "  regress compare --rev main --build make --run ./suite --read auto\n"
                "  regress compare --baseline v1",
            .execute = execute_compare};
}

}  // namespace regress
