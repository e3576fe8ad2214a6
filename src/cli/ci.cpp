#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via.hpp"
#include "settings/read_specs.hpp"
#include "workflows/ci/gate.hpp"

namespace regress::cli {
namespace {

int execute_ci(const settings::CommandLine& arguments) {
    settings::OptionResolver resolver = resolve(arguments);
    const settings::OptionSet& options = resolver.options();
    if (!resolver.follows_config() && !options.has_a_subject() && !options.has(option::baseline)) {
        if (const std::optional<settings::Config>& config = resolver.config())
            throw UsageError("{} has nothing to measure; add a [[benchmark]] with run = \"COMMAND\"",
                             config->file.string());
        throw UsageError("there is no regress.toml here; regress init writes one, and -c FILE names another");
    }
    options.lines.blame([&] {
        if (settings::compares_venues(options))
            throw OptionError(option::via,
                              " is given for each side, but a gate measures both in one place; give it once");
    });
    if (goes_elsewhere(resolver.options())) return execute_elsewhere(resolver);
    Output output(resolver);
    return output.deliver(ci::run_gate(resolver, output.progress()));
}

}  // namespace

CliCommand ci_command() {
    using namespace option;
    const OptionGroup gate{
        "The gate", {against, rule_out, workload, option::bisect, no_bisect, option::baseline, stored}};
    const std::vector<settings::Option> limits{
        max_runs,
        max_time,
        margin.with_help("A change's whole interval must clear this\n(default: half the threshold)"),
        precision,
        runs,
        strict,
        same_output,
        limit};
    return {.name = "ci",
            .summary = "Judge this branch by regress.toml, as a gate for CI",
            .groups = {gate, groups::executor(), groups::config(), groups::benchmarks(), groups::builds(),
                       groups::metrics(), groups::runs(), groups::servers(), groups::verdict(limits),
                       groups::why(), groups::output(), groups::history()},
            .examples =
                "HEAD, with its uncommitted changes, is B. A failed or vanished benchmark fails the gate.\n\n"
                "  regress ci\n"
                "  regress ci --against origin/release --report report.html --report junit.xml\n"
                "  regress ci --baseline v1",
            .execute = execute_ci};
}

}  // namespace regress::cli
