#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/jobs.hpp"
#include "cli/output.hpp"
#include "plan/sides.hpp"
#include "util/errors.hpp"
#include "workflows/ci/gate.hpp"

namespace regress {
namespace {

struct GateResult {
    Judged judged;
    std::optional<Base> base;  // to search from
};

GateResult gate_on_base(const OptionResolver& resolver, Progress& progress) {
    const Definitions definitions = resolver.definitions();
    for (const Settings& settings : definitions) {
        settings.origin.blame([&] {
            if (settings.runs.size() > 1)
                throw UsageError(
                    "--run: regress ci runs one command on two revisions; give each command a [[benchmark]] "
                    "of its own");
            require_room_for(1, settings);
        });
    }
    const Repository repository = open_repository(definitions.front(), "ci");
    const auto& config = resolver.config();
    const std::filesystem::path file =
        config ? std::filesystem::weakly_canonical(std::filesystem::absolute(config->file)) : "";
    Base base;
    resolver.job().origin.blame(
        [&] { base = find_base(repository, resolver.job().one("against").value_or(""), file); });

    const auto earlier = resolver.follows_config() ? config_at(repository, base, file) : std::nullopt;
    ConfigDiff diff = earlier && config ? diff_between(*earlier, *config) : ConfigDiff();
    if (resolver.typed().has("benchmark") || resolver.typed().has("filter")) diff.removed.clear();
    return {{compare_with_base(base, definitions, diff, resolver.job().has("bisect"), progress), definitions},
            base};
}

GateResult gate_on_baseline(const OptionResolver& resolver, Progress& progress) {
    GateResult result{judge_against_baseline(resolver, progress)};
    const auto repository = Repository::around(result.judged.definitions.front().folder);
    if (!repository || result.judged.revision.empty() || !resolver.job().has("bisect")) return result;
    const auto commit = repository->find(result.judged.revision);
    const auto head = repository->find("HEAD");
    if (commit && head) result.base = {*commit, "", *head, !repository->uncommitted_files().empty()};
    return result;
}

int execute_ci(const Arguments& arguments) {
    const OptionResolver resolver(arguments);
    const Arguments& job = resolver.job();
    const std::optional<Config>& config = resolver.config();
    if (!resolver.follows_config() && !job.has("run") && !job.has("variant") && !job.has("baseline")) {
        throw UsageError(
            config ? fmt::format("{} has nothing to measure; add a [[benchmark]] with run = \"COMMAND\"",
                                 config->file.string())
                   : "there is no regress.toml here; regress init writes one, and -c FILE names another");
    }
    job.origin.blame([&] {
        if (job.has("against") && job.has("baseline"))
            throw UsageError("--against and a baseline do not mix; keep one of the two");
    });
    Output output(job, resolver.executor());
    auto [judged, base] = job.has("baseline") ? gate_on_baseline(resolver, output.progress())
                                              : gate_on_base(resolver, output.progress());
    auto& [report, definitions, revision] = judged;
    close_gate(report, config ? config->waivers : std::vector<Waiver>(), job.has("strict"));
    report.provenance = provenance_of(resolver, definitions.front().sampling.seed);
    keep_in_history(report, resolver, definitions);
    if (!job.has("bisect")) return output.deliver(report);

    if (!base && verdict_of(report) == Verdict::regressed)
        report.notes.emplace_back(
            "There was no search for a culprit, as the baseline has no revision that this clone holds.");
    BisectReport searched =
        base ? explain_gate(std::move(report), definitions, *base, output.progress())
             : BisectReport{.ends = report, .verdict = verdict_of(report).value_or(Verdict::unchanged)};
    add_checks(searched, resolver, definitions);
    return output.deliver(searched);
}

}  // namespace

CliCommand ci_command() {
    std::vector<Option> limits =
        options::budget(fmt::format("{} a benchmark", defaults::runs_for_each_benchmark), defaults::minutes);
    limits.insert(limits.end(),
                  {options::margin("half the threshold"), options::samples(), options::strict()});
    OptionGroup gate{
        "The gate",
        {{"against", "BRANCH", Repeats::no,
          "Compare with its merge base (default: the pull request's\ntarget, or the main branch)"},
         {"bisect", "", Repeats::no, "Find the commits behind what regressed"},
         {"no-bisect", "", Repeats::no, "Do not, whatever the config says"}}};
    std::ranges::move(options::baseline(), std::back_inserter(gate.options));
    return {.name = "ci",
            .summary = "Judge this branch by regress.toml, as a gate for CI",
            .groups = {gate, options::executor(), options::config(), options::benchmarks({}),
                       options::builds(), options::metrics(), options::runs(), options::verdict(limits),
                       options::output(), options::history()},
            .examples =
                "HEAD, with its uncommitted changes, is B. A failed or vanished benchmark fails the gate.\n\n"
                "  regress ci\n"
                "  regress ci --against origin/release --report report.html --report junit.xml\n"
                "  regress ci --baseline v1",
            .execute = execute_ci};
}

}  // namespace regress
