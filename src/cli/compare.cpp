#include "workflows/compare/compare.hpp"

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via.hpp"
#include "isolation/file_kinds.hpp"
#include "process/signals.hpp"
#include "report/writers.hpp"
#include "results/note_kinds.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/baseline/against_baseline.hpp"
#include "workflows/ci/base.hpp"
#include "workflows/history/history.hpp"
#include "workflows/job/job.hpp"

namespace regress::cli {
namespace {

// Of a config, result files take only these options.
settings::CommandLine for_files(settings::CommandLine typed) {
    using namespace option;
    std::vector<settings::Option> taken{threshold,      margin, alpha,   strict,   format, output,
                                        option::report, all,    verbose, platform, seed};
    if (typed.operands.empty()) taken.insert(taken.end(), {a, b});
    typed.known.clear();
    for (const settings::Option& each : taken) typed.known.emplace(each.name);
    return typed;
}

void reject_options_for_runs(settings::CommandLine typed) {
    using namespace option;
    for (const settings::Option& each :
         std::vector<settings::Option>{a, b, option::baseline, stored, filter, option::pair, metric,
                                       option::read, better, limit, config, no_config})
        typed.erase(each);
    for (const auto& [given, values] : typed.values) {
        if (typed.known.contains(given)) continue;
        if (typed.operands.empty())
            throw UsageError("--{} is for running benchmarks; leave it out with result files", given);
        throw UsageError(
            "unexpected '{}' beside --{}; put a command in quotes after --run, or give only result files",
            typed.operands.front(), given);
    }
}

// As hyperfine takes them. A file of results may be executable, as any is on some mounts, but is no program.
void reject_commands(const settings::CommandLine& arguments) {
    const auto is_a_command = [](const std::string& operand) {
        std::error_code absent;
        if (fs::exists(operand, absent))
            return fs::is_regular_file(operand, absent) && isolation::is_machine_code(operand);
        return !process::find_program(
                    {{split(operand, ' ').front()}, fs::current_path(), inherited_environment()})
                    .empty();
    };
    if (arguments.operands.empty() || !std::ranges::all_of(arguments.operands, is_a_command)) return;
    throw UsageError(
        "'{}' is a command, and no file of results; try regress {} --run {}", arguments.operands.front(),
        arguments.command,
        join(transformed(arguments.operands, [](const std::string& each) { return shell::quote(each); }),
             " --run "));
}

int of_files(const settings::CommandLine& arguments) {
    const settings::OptionResolver resolver = resolve(for_files(arguments));
    std::vector<std::string> a = resolver.options().all(option::a);
    std::vector<std::string> b = resolver.options().all(option::b);
    Params contents;
    if (arguments.has(option::baseline)) {
        const store::Baseline baseline =
            store::Baselines(git::project_root(fs::current_path())).load(arguments.text(option::baseline));
        a.push_back(fs::proximate(baseline.file));
        contents[a.back()] = report::write_as(
            "json", baseline::snapshot_for(baseline, resolver.options().text(option::platform), {}).report);
    }
    reject_options_for_runs(resolver.typed());
    reject_commands(arguments);
    for (const std::string& file : arguments.operands) {
        if (!a.empty() && !b.empty())
            throw UsageError("'{}' is one too many; give several files for a side with --a and --b", file);
        (a.empty() ? a : b).push_back(file);
    }
    if (a.empty() || (b.empty() && !arguments.has(option::pair)))
        throw UsageError(
            "'{}' has nothing to be compared with; give two files, like old.json new.json, or choose both "
            "sides in it with --pair",
            (a.empty() ? b : a).front());
    if (arguments.command == "explain" && arguments.has(option::pair))
        throw OptionError(option::pair, " is for results; leave it out with profiles");

    Output output(resolver);
    const settings::JobOptions job = resolver.job_options();
    process::obey_signals();
    Report report = arguments.command == "explain"
                        ? compare::compare_profiles(a, b, resolver.row_spec(), job.alpha)
                        : compare::compare_files(a, b, resolver.row_spec(), job.alpha, contents);
    report.provenance = job::provenance_of(resolver, job.seed);
    return output.deliver(report);
}

int execute_compare(const settings::CommandLine& arguments) {
    if (!arguments.operands.empty() || arguments.has(option::a) || arguments.has(option::b))
        return of_files(arguments);
    settings::OptionResolver resolver = resolve(arguments);
    if (resolver.options().has(option::b) && !arguments.has_a_subject()) return of_files(arguments);
    if (goes_elsewhere(resolver.options())) return execute_elsewhere(resolver);
    const bool explains = arguments.command == "explain";
    if (explains) resolver.assume(option::explain, "true");
    ci::take_side_from_gate(resolver);
    const bool has_baseline = resolver.options().has(option::baseline);
    if (arguments.has(option::runs) && !has_baseline)
        throw UsageError(
            "--runs is for --baseline: pairs go on until there is a verdict; limit them with --max-runs");
    Output output(resolver);
    baseline::Judged judged;
    if (has_baseline) {
        judged = baseline::compare_with_baseline(resolver, baseline::Use::comparison, output.progress());
    } else {
        judged.job = resolver.job();
        judged.report = compare::compare(judged.job, output.progress());
    }
    if (explains && verdict_of(judged.report) == Verdict::unchanged)
        judged.report.notes.add(note::nothing_to_profile());
    judged.report.provenance = job::provenance_of(resolver, judged.job.options.seed);
    history::keep_in_history(judged.report, judged.job, resolver.options());
    return output.deliver(judged.report);
}

}  // namespace

CliCommand compare_command() {
    using namespace option;
    const std::vector<settings::Option> sides{
        rev, submodule, option::packages, release, patch, option::baseline, stored, a, b, option::pair};
    const settings::Option time = max_time.with_help(
        "Time for measuring, builds apart (default: 5m, or what\nthe earliest verdict needs). Giving either "
        "limit lifts\nthe other's default. A family's short cases get 25s");
    const std::vector<settings::Option> limits{max_runs, time,   margin,      precision,
                                               runs,     strict, same_output, limit};
    return {.name = "compare",
            .summary = "Judge B against A, or the present against a baseline",
            .operand = "FILE",
            .operand_repeats = true,
            .groups = {groups::benchmarks(sides), groups::builds(), groups::metrics(), groups::runs(),
                       groups::servers(), groups::verdict(limits), groups::why(), groups::executor(),
                       groups::config(), groups::output(), groups::history()},
            .examples =
                "Given twice, --run, --program, --variant, --rev, --build, --packages, --prepare and\n"
                "--server name A, then B. Given more often, they name more sides, each set against A.\n"
                "Given once they serve both, except --rev: that is A, against the working tree.\n\n"
                "  regress compare --run ./old --run ./new\n"
                "  regress compare --rev main --build make --run ./bench\n"
                "  regress compare --packages old.txt --packages new.txt --run 'python job.py'\n"
                "  regress compare --variant cat --device all\n"
                "  regress compare --variant step --set cat=pinned\n"
                "  regress compare --program ./bench --variant sum\n"
                "  regress compare old.json new.json\n"
                "  regress compare results.json --pair BM_memcpy --pair BM_copy\n"
                "  regress compare --rev main --build make --run ./suite --read auto\n"
                "  regress compare --baseline v1",
            .execute = execute_compare};
}

CliCommand explain_command() {
    CliCommand command = compare_command();
    command.name = "explain";
    command.summary = "Compare, and name the functions that the change lies in";
    command.examples =
        "The sides are as for compare. Files are folded stacks, Chrome traces, .cpuprofile or .jfr.\n\n"
        "  regress explain --rev v1 --rev v2 --build make --run ./bench\n"
        "  regress explain --rev main --run 'python bench.py' --report why.html\n"
        "  regress explain --rev main --run 'python train.py'\n"
        "  regress explain --rev main --build make --run ./app --metric rss\n"
        "  regress explain old-traces/ new-traces/";
    return command;
}

}  // namespace regress::cli
