#include "plan/job_parts.hpp"

#include <algorithm>

#include "results/direction.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::plan {
namespace {

void note_absent_devices(const JobPart& part, std::vector<std::string>& notes) {
    if (!part.spec->skips_absent_devices || part.spec->rows.filter) return;
    for (const std::string& device : part.spec->devices) {
        const auto runs_there = [&](const Planned& planned) {
            return RowChoice{.device = device}.takes(planned.id, "");
        };
        const std::string note = fmt::format("Nothing was measured on {}, which this machine lacks.", device);
        if (device != "all" && std::ranges::none_of(part.plan, runs_there) && !contains(notes, note))
            notes.push_back(note);
    }
}

void note_assumed_directions(const settings::BenchmarkSpec& spec, std::vector<std::string>& notes) {
    if (spec.rows.better || spec.sides.size() < 2) return;
    for (const auto& [pattern, name, unit] : spec.sides.front().extracts) {
        const Direction direction = direction_of({unit, name});
        // A pattern such as '([0-9]+) ms' says enough.
        const Direction by_pattern = direction_of({pattern.text()});
        const bool is_plain =
            !direction.is_assumed || (!by_pattern.is_assumed && by_pattern.better == direction.better);
        const std::string note = note_on_assumed_direction({name, unit, direction.better});
        if (!is_plain && !contains(notes, note)) notes.push_back(note);
    }
}

}  // namespace

void omit(const settings::BenchmarkSpec& spec, const NothingToMeasure& nothing, Report& report) {
    report.omitted.emplace(spec.label, nothing);
    const std::string_view why =
        std::string_view(nothing.what()).substr(Place::of_option(nothing.option).name.size() + 2);
    if (nothing.reason == NothingToMeasure::Reason::no_device || spec.lines.has(option::filter))
        report.add_note(fmt::format("{} was not measured: {}.", spec.label, why.substr(0, why.find(';'))));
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

}  // namespace regress::plan
