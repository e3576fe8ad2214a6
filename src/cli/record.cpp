#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/read_settings.hpp"
#include "cli/recipe.hpp"
#include "job/measure_alone.hpp"
#include "job/site.hpp"
#include "results/errors.hpp"

namespace regress {
namespace {

constexpr const char* operand = "NAME";

int execute_record(const Arguments& arguments) {
    const auto name = arguments.one(operand);
    if (!name) throw UsageError("the baseline needs a name, like regress record v1 --run ./bench");
    Output output(arguments);
    const Settings settings = read_settings(arguments);
    const std::filesystem::path root = project_root(settings.folder);
    const Baselines baselines(root);
    baselines.require_savable(*name);

    Report report = measure_alone(settings, plan_each(settings), output.progress());
    report.provenance = provenance_of(arguments, settings);
    // One side alone has a verdict only where it lacks samples.
    if (report.interrupted || overall_verdict(report.rows)) {
        report.notes.push_back(
            fmt::format("Baseline {} was not saved, as not everything was measured.", *name));
        const int code = output.deliver(report);
        return code == exit_code::fine ? exit_code::inconclusive : code;
    }

    const std::filesystem::path file = baselines.path_of(*name);
    const std::string note =
        fmt::format("{} baseline {} in {}.", std::filesystem::exists(file) ? "Replaced" : "Saved", *name,
                    std::filesystem::proximate(file).string());
    try {
        baselines.save({*name, recipe_of(arguments), settings.folder.lexically_relative(root), report});
    } catch (const UsageError&) {
        output.deliver(report);  // so that the measurements are not lost
        throw;
    }
    report.notes.push_back(note);
    return output.deliver(report);
}

}  // namespace

CliCommand record_command() {
    return {.name = "record",
            .summary = "Measure as run does, and keep the result as a baseline",
            .operand = operand,
            .groups = options::for_one_side(),
            .examples =
                "The baseline goes to .regress/baselines/NAME.json.\n\n"
                "  regress record v1 --run ./bench\n"
                "  regress compare --baseline v1",
            .execute = execute_record};
}

}  // namespace regress
