#include "workflows/compare/compare_profiles.hpp"

#include "explain/attribution.hpp"
#include "formats/read_profile.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"
#include "workflows/compare/compare_files.hpp"
#include "workflows/job/own_code.hpp"

namespace regress::compare {

Report compare_profiles(const std::vector<std::string>& a, const std::vector<std::string>& b,
                        const settings::RowSpec& rules, double alpha) {
    const job::OwnCode own_code({}, fs::current_path());
    explain::FunctionTable table;
    Row row{.id = {"the profile"}, .metric = {"time"}};
    const auto read_side = [&](const std::vector<std::string>& names, std::size_t side) {
        for (const std::string& name : names) {
            for (const fs::path& file : files_named_by(name)) {
                Profile profile =
                    formats::read_profile(read_input(file, formats::most_input_bytes), name_of_input(file));
                if (!row.metric.unit.empty() && row.metric.unit != profile.unit)
                    throw UsageError(
                        "{}: folded stacks and Chrome traces do not mix; give profiles of one kind",
                        name_of_input(file));
                row.metric.unit = profile.unit;
                own_code.mark(profile);
                table.add(profile, side);
            }
        }
        if (table.totals(side).empty())
            throw UsageError("{}: it holds no files; give folded stacks or Chrome traces", join(names, ", "));
        return Series{table.totals(side)};
    };
    row.a = read_side(a, 0);
    row.b = read_side(b, 1);
    judge_stored(row, rules, stats::Alpha(alpha));
    const double threshold = row.threshold.value_or(settings::defaults::unpaired_threshold);
    Explanation explanation =
        explain::explain_stored(table, {threshold, alpha, row.result.ratio.value_or(1)});
    explanation.method = "profile";
    Report report{.sides = {{join(a, ", ")}, {join(b, ", ")}},
                  .threshold = threshold,
                  .alpha = alpha,
                  .is_suite = true};
    if (explanation.profiles < 2)
        report.notes.emplace_back(
            "One profile cannot show its own noise, so no function was tested. Give each "
            "side a folder of several, or let regress take them through {profile}.");
    row.explanation = std::move(explanation);
    report.rows = {std::move(row)};
    return report;
}

}  // namespace regress::compare
