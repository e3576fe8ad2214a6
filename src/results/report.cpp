#include "results/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::inline results {

std::vector<Difference> differences_between(const Params& a, const Params& b) {
    std::vector<Difference> differences;
    for (const auto& [name, value] : a) {
        const auto other = b.find(name);
        if (other != b.end() && other->second != value && !value.empty() && !other->second.empty())
            differences.push_back({name, value, other->second});
    }
    return differences;
}

Params facts_of(const Machine& machine) {
    Params facts = machine.facts;
    facts["cpu"] = machine.cpu;
    facts["architecture"] = machine.architecture;
    facts["kernel"] = machine.system;
    if (machine.cores > 0) facts["cores"] = std::to_string(machine.cores);
    if (machine.memory_bytes > 0)
        facts["memory"] = format_value(static_cast<double>(machine.memory_bytes), "B");
    return facts;
}

std::string platform_of(const Machine& machine, const Params& device_models) {
    std::set<std::string> models;
    for (const auto& [device, model] : device_models) models.insert(model);
    std::string platform(trim(machine.architecture + " " + machine.cpu));
    for (const std::string& model : models) platform += " + " + model;
    return platform;
}

bool any_has_vanished(const std::vector<Row>& rows) {
    return std::ranges::any_of(
        rows, [](const Row& row) { return row.verdict == Verdict::removed && row.waiver.empty(); });
}

std::optional<Verdict> verdict_of(const Report& report) {
    const std::optional<Verdict> verdict = overall_verdict(report.rows);
    if (!report.gate || verdict == Verdict::regressed) return verdict;
    const bool is_incomplete =
        !report.interrupted && contains(report.gate->benchmarks, GateOutcome::none, &Gate::Entry::outcome);
    return is_incomplete || any_has_vanished(report.rows) ? Verdict::failed : verdict;
}

bool passes(const Report& report) {
    const std::optional<Verdict> verdict = verdict_of(report);
    return !report.interrupted && verdict != Verdict::regressed && verdict != Verdict::failed &&
           (verdict != Verdict::inconclusive || !report.is_strict) &&
           !(report.gate && std::ranges::any_of(report.rows, needs_more_runs));
}

std::optional<double> could_miss(const Report& report) {
    std::optional<double> largest;
    for (const Row& row : report.rows) {
        if (!row.waiver.empty()) continue;
        if (row.has_other_workloads) return std::nullopt;
        largest = std::max(largest, row.could_miss);
    }
    return largest;
}

std::string_view name_of(GateOutcome outcome) {
    constexpr std::array names{"none", "measured", "added", "removed", "failed", "skipped"};
    return names.at(static_cast<std::size_t>(outcome));
}

std::string_view name_of(CauseKind kind) {
    constexpr std::array names{"commit", "value", "switches", "package"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Residual residual) {
    constexpr std::array names{"none", "offset", "creep", "open"};
    return names.at(static_cast<std::size_t>(residual));
}

std::string count_of(std::size_t count, CauseKind kind) {
    if (kind != CauseKind::switches) return util::count_of(count, name_of(kind));
    return fmt::format("{} {}", count, count == 1 ? "switch" : "switches");
}

std::string label_of(const PackageChange& change) {
    return change.to.empty() ? "the removal of " + change.name : fmt::format("{} {}", change.name, change.to);
}

std::string phrase_for(const PackageChange& change) {
    if (change.from.empty()) return "the addition of " + label_of(change);
    return change.to.empty() ? fmt::format("{} {}", label_of(change), change.from)
                             : fmt::format("{} from {} to {}", change.name, change.from, change.to);
}

std::string title_of(const Candidate& candidate) {
    return candidate.commit ? fmt::format("{} {}", candidate.label, candidate.commit->subject)
                            : candidate.label;
}

}  // namespace regress::inline results
