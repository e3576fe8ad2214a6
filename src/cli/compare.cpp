#include "workflows/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "build/build_tree.hpp"
#include "cli/commands.hpp"
#include "cli/jobs.hpp"
#include "cli/output.hpp"
#include "plan/sides.hpp"
#include "process/signals.hpp"
#include "report/writers.hpp"
#include "util/errors.hpp"
#include "workflows/baseline/against_baseline.hpp"
#include "workflows/ci/base.hpp"
#include "workflows/compare/compare_files.hpp"

namespace regress {
namespace {

constexpr const char* file_operand = "FILE";

int of_files(const Arguments& arguments) {
    std::set<std::string> for_files{"threshold", "margin", "alpha", "strict",   "format",
                                    "output",    "report", "all",   "platform", "seed"};
    if (!arguments.has(file_operand)) for_files.insert({"a", "b"});
    const OptionResolver resolver(arguments, for_files);
    std::vector<std::string> a = resolver.job().all("a");
    std::vector<std::string> b = resolver.job().all("b");
    Params contents;
    if (const auto name = arguments.one("baseline")) {
        const Baseline baseline = Baselines(project_root(std::filesystem::current_path())).load(*name);
        a.push_back(std::filesystem::proximate(baseline.file));
        contents[a.back()] =
            write_as("json", snapshot_for(baseline, resolver.job().one("platform").value_or(""), {}).report);
    }
    for_files.insert({file_operand, "a", "b", "baseline", "stored", "filter", "metric", "read", "better",
                      "config", "no-config"});
    for (const auto& [option, values] : arguments.values) {
        if (for_files.contains(option)) continue;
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
    Output output(resolver.job(), resolver.executor());
    const Settings settings = resolver.settings();
    obey_signals();
    Report report = compare_files(a, b, settings, contents);
    report.provenance = provenance_of(resolver, settings.sampling.seed);
    return output.deliver(report);
}

// A config's benchmarks with nothing to tell two sides apart are held against what its gate is.
void borrow_side_of_gate(OptionResolver& resolver) {
    const auto config = resolver.config();
    if (!config || !resolver.follows_config() || !config->commands.contains("ci") ||
        resolver.job().has("baseline"))
        return;
    const Definitions definitions = resolver.definitions();
    const auto has_two_sides = [](const Settings& each) {
        return set_up_differs(each) || each.runs.size() > 1;
    };
    if (std::ranges::any_of(definitions, has_two_sides) ||
        std::ranges::all_of(definitions, [](const Settings& each) { return each.runs.empty(); }))
        return;
    const ConfigTable& gate = config->commands.at("ci");
    const Arguments options{.values = gate.values};
    if (const auto name = options.one("baseline")) {
        resolver.assume("baseline", *name);
    } else if (const auto branch = options.one("against")) {
        gate.origin.blame([&] {
            resolver.assume("rev", find_base(open_repository(definitions.front(), "--against"), *branch,
                                             std::filesystem::absolute(config->file).lexically_normal())
                                       .commit.id);
        });
    }
}

int execute_compare(const Arguments& arguments) {
    if (arguments.has(file_operand) || arguments.has("a") || arguments.has("b")) return of_files(arguments);
    OptionResolver resolver(arguments);
    if (resolver.job().has("b") && !arguments.has("run") && !arguments.has("variant"))
        return of_files(arguments);
    borrow_side_of_gate(resolver);
    const bool has_baseline = resolver.job().has("baseline");
    if (arguments.has("runs") && !has_baseline)
        throw UsageError(
            "--runs is for --baseline: pairs go on until there is a verdict; limit them with --max-runs");
    if (arguments.has("stored") && !has_baseline)
        throw UsageError("--stored is for --baseline; name one, or leave it out");
    Output output(resolver.job(), resolver.executor());
    Judged judged;
    if (has_baseline) {
        judged = judge_against_baseline(resolver, output.progress());
    } else {
        judged.definitions = resolver.definitions();
        judged.report = compare(judged.definitions, output.progress());
    }
    judged.report.provenance = provenance_of(resolver, judged.definitions.front().sampling.seed);
    keep_in_history(judged.report, resolver, judged.definitions);
    return output.deliver(judged.report);
}

}  // namespace

CliCommand compare_command() {
    std::vector<Option> limits =
        options::budget(fmt::format("{} a benchmark", defaults::runs_for_each_benchmark), defaults::minutes);
    limits.back().help += fmt::format(". A family's short cases get {}s", defaults::short_case_seconds);
    limits.insert(limits.end(), {options::margin("0"), options::samples(), options::strict()});
    std::vector<Option> sides = options::baseline();
    sides.insert(sides.begin(), {options::revision(), options::submodule()});
    sides.insert(sides.end(),
                 {{"a", "FILE", Repeats::yes, "Stored results for side A: a file, a folder, or -"},
                  {"b", "FILE", Repeats::yes, "The same for side B"}});
    return {.name = "compare",
            .summary = "Judge B against A, or the present against a baseline",
            .operand = file_operand,
            .operand_repeats = Repeats::yes,
            .groups = {options::benchmarks(sides), options::builds(), options::metrics(), options::runs(),
                       options::verdict(limits), options::executor(), options::config(), options::output(),
                       options::history()},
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
