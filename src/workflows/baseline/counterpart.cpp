#include "workflows/baseline/counterpart.hpp"

#include <algorithm>

#include "util/strings.hpp"

namespace regress::baseline {

std::string Counterpart::recorded_subject(const BenchmarkId& id) const {
    const auto has_subject = [](const std::string& subject) {
        return [&subject](const Row* row) { return row->id.subject == subject; };
    };
    if (rows.empty() || now->rows.harness) return id.subject;
    if (std::ranges::all_of(rows, has_subject(rows.front()->id.subject))) return rows.front()->id.subject;
    return id.case_name.empty() || std::ranges::any_of(rows, has_subject(id.subject))
               ? id.subject
               : split(id.subject, '+').front();
}

const Row* Counterpart::row_for(BenchmarkId id, const Metric& metric) const {
    id.subject = recorded_subject(id);
    const auto found = std::ranges::find_if(rows, [&](const Row* row) {
        return row->id == id && row->metric.name == metric.name && row->metric.unit == metric.unit;
    });
    return found != rows.end() ? *found : nullptr;
}

bool Counterpart::may_hold(const plan::Planned& planned) const {
    const auto holds = [&](const Metric& metric) { return row_for(planned.id, metric) != nullptr; };
    const auto is_from_it = [&](const Row* row) {
        return (planned.id.device == host_device || row->id.device == planned.id.device) &&
               std::ranges::includes(row->id.params, planned.id.params);
    };
    return now->rows.harness ? std::ranges::any_of(rows, is_from_it)
                             : std::ranges::any_of(planned.metrics, holds);
}

std::string Counterpart::old_subject(const plan::Planned& planned) const {
    const std::vector<std::string>& commands = then->sides.front().commands;
    return commands.size() == 1 ? commands.front() : recorded_subject(planned.id);
}

}  // namespace regress::baseline
