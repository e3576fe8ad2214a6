#include "results/row_choice.hpp"

#include <cmath>

#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::inline results {

bool RowChoice::takes(const BenchmarkId& id, const std::string& metric_name) const {
    return (!name || name->is_in(name_of(id)) || name->is_in(title_of(id))) &&
           (device.empty() || id.device == device || id.device.starts_with(device + ":")) &&
           (metric.empty() || metric == metric_name);
}

Regex pattern_for_name(const std::string& name) {
    std::vector<std::string> parts = split(name, '*');
    for (std::string& part : parts) part = escape_in_pattern(part);
    return {R"((?s)\A)" + join(parts, ".*") + R"((?:/.*)?\z)", "name"};
}

bool Waiver::covers(const Row& row) const {
    const bool may_have_regressed = verdict == Verdict::regressed && row.verdict == Verdict::inconclusive;
    if ((row.verdict != verdict && !may_have_regressed) || !rows.takes(row.id, row.metric.name)) return false;
    return !up_to || (row.result.ratio && std::abs(*row.result.ratio - 1) <= *up_to + 1e-9);
}

}  // namespace regress::inline results
