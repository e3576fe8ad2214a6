#include "plan/job_parts.hpp"

#include <algorithm>
#include <set>

#include "results/direction.hpp"
#include "results/note_kinds.hpp"
#include "stats/paired_test.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::plan {
namespace {

void note_absent_devices(const JobPart& part, Notes& notes) {
    if (!part.spec->skips_absent_devices || part.spec->rows.filter) return;
    for (const std::string& device : part.spec->devices) {
        const auto runs_there = [&](const Planned& planned) {
            return RowChoice{.device = device}.takes(planned.id, "");
        };
        if (device != "all" && std::ranges::none_of(part.plan, runs_there))
            notes.add(note::absent_device(device));
    }
}

void note_assumed_directions(const settings::BenchmarkSpec& spec, Notes& notes) {
    if (spec.rows.better || spec.sides.size() < 2) return;
    for (const auto& [pattern, name, unit, take, stop_after] : spec.sides.front().extracts) {
        const Direction direction = direction_of({unit, name});
        // A pattern such as '([0-9]+) ms' says enough.
        const Direction by_pattern = direction_of({pattern.text()});
        const bool is_plain =
            !direction.is_assumed || (!by_pattern.is_assumed && by_pattern.better == direction.better);
        if (!is_plain) notes.add(note_on_assumed_direction({name, unit, direction.better}));
    }
}

// Short cases are for a quick look. A GPU's workers are too slow to start for that.
double default_seconds(const std::vector<JobPart>& parts) {
    std::set<std::pair<std::string, Params>> looks;
    for (const JobPart& part : parts) {
        for (const Planned& planned : part.plan) {
            if (part.sides.size() < 2 || !planned.is_compiled_in() || part.spec->tag != "short" ||
                !planned.device_model.empty())
                return 60.0 * settings::defaults::minutes;
            looks.emplace(split(planned.id.subject, '/').front(), planned.id.params);
        }
    }
    return static_cast<double>(settings::defaults::short_case_seconds * looks.size());
}

}  // namespace

void omit(const settings::BenchmarkSpec& spec, const NothingToMeasure& nothing, Report& report) {
    report.omitted.emplace(spec.label, nothing);
    const std::string_view why =
        std::string_view(nothing.what()).substr(Place::of_option(nothing.option).name.size() + 2);
    if (nothing.reason == NothingToMeasure::Reason::no_device || spec.lines.has(option::filter))
        report.notes.add(note::not_measured(spec.label, why.substr(0, why.find(';'))));
}

void reject_empty(std::span<const settings::BenchmarkSpec> specs, const Report& report) {
    for (const settings::BenchmarkSpec& spec : specs) {
        if (report.omitted.contains(spec.label))
            spec.lines.blame([&] { throw NothingToMeasure(report.omitted.at(spec.label)); });
    }
    throw UsageError("nothing is left to measure; see which benchmarks there are with regress run");
}

std::vector<JobPart> plan_parts(std::span<const settings::BenchmarkSpec> specs, const PlanFor& plan_for,
                                Report& report) {
    std::vector<JobPart> parts;
    for (const settings::BenchmarkSpec& spec : specs) {
        spec.lines.blame([&] {
            try {
                parts.push_back({&spec, plan_for(spec), sides_of(spec)});
                note_absent_devices(parts.back(), report.notes);
                note_assumed_directions(spec, report.notes);
            } catch (const NothingToMeasure& nothing) {
                omit(spec, nothing, report);
            }
        });
    }
    return parts;
}

SideLabel label_of(const std::vector<JobPart>& parts, std::size_t side) {
    const JobPart& first = parts.front();
    return label_of(first.sides.at(side), *first.spec,
                    parts.size() == 1 ? subjects_of(first.sides.at(side), *first.spec, first.plan)
                                      : count_of(parts.size(), "benchmark"));
}

measure::Budget default_budget(const settings::JobOptions& job, const std::vector<JobPart>& parts) {
    // With fewer on both sides, a rank test can show little.
    constexpr std::size_t least_samples = 10;
    std::size_t rows = 0;
    for (const JobPart& part : parts) rows += count_rows(part.plan);
    const std::size_t least_pairs = stats::PairedTest::pairs_to_settle(job.alpha / static_cast<double>(rows));

    measure::Budget budget{.runs = 0, .seconds = default_seconds(parts)};
    for (const JobPart& part : parts) {
        budget.limits_first_runs = budget.limits_first_runs || part.spec->has_program();
        const std::size_t warmups = part.spec->warmups.value_or(1);
        const std::size_t alone = warmups + job.samples.value_or(least_samples);
        const std::size_t paired = part.sides.size() > 1 ? 2 * (warmups + least_pairs) : 0;
        budget.runs +=
            (settings::defaults::runs_for_each_benchmark + (paired > 0 ? 0 : warmups)) * part.plan.size();
        budget.least_runs += std::max(paired, alone) * part.plan.size();
    }
    return budget;
}

measure::Budget budget_for(const settings::JobOptions& job, measure::Budget by_default) {
    if (!job.max_runs && !job.max_time) {
        by_default.runs = std::max(by_default.runs, by_default.least_runs);
        by_default.limits_first_runs = by_default.limits_first_runs || job.runs_each_once;
        return by_default;
    }
    const measure::Budget unlimited;
    return {job.max_runs.value_or(unlimited.runs), job.max_time.value_or(unlimited.seconds), 0,
            job.runs_each_once || job.max_time};
}

void allot_budget(settings::JobOptions& job, const Report& spent, std::size_t shares) {
    if (auto& runs = job.max_runs) *runs = (*runs - std::min(*runs, spent.runs)) / shares;
    if (auto& seconds = job.max_time)
        *seconds = std::max(*seconds - spent.seconds, 0.0) / static_cast<double>(shares);
}

}  // namespace regress::plan
