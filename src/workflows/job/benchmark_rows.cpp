#include "workflows/job/benchmark_rows.hpp"

#include <algorithm>

#include "results/faults.hpp"
#include "results/note_kinds.hpp"
#include "util/ranges.hpp"

namespace regress::job {
namespace {

// A suite's rows get the command's name, device and parameters where those say something.
void qualify(BenchmarkId& id, const plan::Planned& planned, const settings::BenchmarkSpec& spec) {
    const bool is_one_of_several = planned.subjects.size() == 1 && spec.sides.front().commands.size() > 1;
    if (is_one_of_several || !spec.name.empty()) id.subject = planned.id.subject + "/" + id.subject;
    if (planned.id.device != host_device) id.device = planned.id.device;
    id.params.insert(planned.id.params.begin(), planned.id.params.end());
}

measure::Benchmark discover_suite(const plan::Planned& planned,
                                  const std::vector<measure::SideRunner*>& sides, RunnerFactory& factory) {
    for (measure::SideRunner* side : sides) {
        if (side->runs == 0) factory.job().sampler.try_out(*side, sides.front());
    }
    measure::SuiteIndex& index = factory.index_of(planned);
    measure::Benchmark benchmark;
    std::tie(benchmark.specs, benchmark.unmeasured) = index.settle();
    for (measure::MetricSpec& each : benchmark.specs) qualify(each.id, planned, factory.spec());
    for (Row& each : benchmark.unmeasured) qualify(each.id, planned, factory.spec());
    if (const std::optional<Regex>& filter = factory.spec().rows.filter) {
        const auto is_unwanted = [&](const auto& each) { return !filter->is_in(title_of(each.id)); };
        std::erase_if(benchmark.specs, [&](const measure::MetricSpec& each) {
            return is_unwanted(each) && !tells_of_all_faults(each.id, each.metric);
        });
        std::erase_if(benchmark.unmeasured,
                      [&](const Row& each) { return is_unwanted(each) && !tells_of_all_faults(each); });
        if (std::ranges::all_of(benchmark.specs, is_unwanted) &&
            std::ranges::all_of(benchmark.unmeasured, is_unwanted))
            throw NothingToMeasure(
                NothingToMeasure::Reason::no_match,
                {option::filter,
                 "'{}' matches no benchmark that every side has; leave it out to see their names",
                 filter->text()});
    }
    if (const std::optional<Regex>& measured = planned.measured_elsewhere) {
        const auto is_measured = [&](const auto& each) { return measured->is_in(title_of(each.id)); };
        std::erase_if(benchmark.specs, is_measured);
        std::erase_if(benchmark.unmeasured, is_measured);
    }
    index.want(transformed(benchmark.specs, &measure::MetricSpec::key));
    benchmark.want = [&index](std::vector<std::string> wanted) { index.want(std::move(wanted)); };
    benchmark.can_narrow = [&index] { return index.can_narrow(); };
    return benchmark;
}

}  // namespace

measure::Benchmark rows_for(const plan::Planned& planned, const std::vector<measure::SideRunner*>& sides,
                            RunnerFactory& factory) {
    const settings::RowSpec& rows = factory.spec().rows;
    // Two variants share a worker, whose luck cancels only within its pair.
    const bool fast = rows.fast && !planned.is_variant() && sides.size() > 1;
    if (fast) {
        factory.job().sampler.placer().keep_to_one_core();
        factory.job().sampler.notes.add(note::assumed_constant());
    }
    measure::Benchmark benchmark;
    for (const Metric& metric : planned.metrics) benchmark.specs.push_back({planned.id, metric, metric.name});
    if (rows.harness) benchmark = discover_suite(planned, sides, factory);
    for (measure::MetricSpec& each : benchmark.specs) {
        each.fast = fast;
        each.is_printed =
            contains(factory.spec().sides.back().extracts, each.key, &settings::ExtractSpec::metric);
        each.layouts = rows.layouts;
        each.precision = rows.precision;
        each.threshold = rows.threshold_for(each.id, each.metric, settings::defaults::paired_threshold);
        each.margin = rows.margin_for(*each.threshold);
        each.least_amount = rows.least_amount_for(each.id, each.metric);
    }
    return benchmark;
}

void check_answers(const std::vector<measure::Answer>& a, const std::vector<measure::Answer>& b,
                   const settings::BenchmarkSpec& spec, std::vector<Row>& rows, Notes& notes) {
    const auto fail = [&](const char* why, std::optional<Verdict> only = std::nullopt) {
        for (Row& row : rows) {
            if (row.verdict == Verdict::failed || (only && row.verdict != only)) continue;
            row.verdict = Verdict::failed;
            row.error = why;
        }
    };
    const auto is_steady = [](const auto& answers) { return agree(answers.front(), answers.back()); };
    if (std::ranges::none_of(rows, [](const Row& row) { return row.a && row.b && row.b->size() > 0; }))
        return;
    if (a.empty() || b.empty() || a.front().method != b.front().method) {
        if (spec.rows.same_output)
            fail(
                "the sides gave no answers that --same-output could compare; run both now, and build "
                "variants with the same version of the header or module");
    } else if (spec.rows.same_output && !is_steady(a)) {
        fail(
            "side A's output varies from run to run, so --same-output cannot check it; print only the "
            "answer, and what --extract takes");
    } else if (spec.rows.same_output && !(is_steady(b) && agree(a.front(), b.front()))) {
        fail("side B gave another output than side A, which --same-output forbids");
    } else if (a.size() > 1 && b.size() > 1 && is_steady(a) && is_steady(b) && !agree(a.front(), b.front())) {
        notes.add(note::other_output(title_of(rows.front().id)));
        // What a command prints may differ for many reasons, but a variant's result is its work.
        const settings::SideDifferences& sides = spec.differences;
        const bool is_same_task = !sides.switches && !sides.command && !sides.prepare && !sides.server;
        if (is_same_task && (spec.has_program() || b.front().is_silence))
            fail(
                "it is quicker, but its result differs from side A's; if that is meant, add a [[waive]] with "
                "verdict = \"failed\"",
                Verdict::improved);
    }
}

}  // namespace regress::job
