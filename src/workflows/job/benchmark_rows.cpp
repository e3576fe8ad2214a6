#include "workflows/job/benchmark_rows.hpp"

#include <algorithm>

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
        std::erase_if(benchmark.specs, is_unwanted);
        std::erase_if(benchmark.unmeasured, is_unwanted);
        if (benchmark.specs.empty() && benchmark.unmeasured.empty())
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

bool are_all_equal(const std::vector<std::size_t>& outputs) {
    return std::ranges::adjacent_find(outputs, std::not_equal_to()) == outputs.end();
}

}  // namespace

measure::Benchmark rows_for(const plan::Planned& planned, const std::vector<measure::SideRunner*>& sides,
                            RunnerFactory& factory) {
    const settings::RowSpec& rows = factory.spec().rows;
    // Two variants share a worker, whose luck cancels only within its pair.
    const bool fast = rows.fast && !planned.is_variant() && sides.size() > 1;
    if (fast) {
        factory.job().sampler.placer().keep_to_one_core();
        factory.job().sampler.note(
            "--fast assumed that B is A times a constant; a change of spread or a stall can mislead it.");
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

void check_answers(const measure::Benchmark& benchmark, bool must_agree, std::vector<Row>& rows,
                   std::vector<std::string>& notes) {
    const std::vector<std::size_t>& a = benchmark.a.outputs;
    const std::vector<std::size_t>& b = benchmark.b.outputs;
    if (a.empty() || b.empty() || rows.empty()) return;
    const bool differ = !are_all_equal(b) || a.front() != b.front();
    const std::string title = title_of(rows.front().id);
    if (!must_agree) {
        if (differ && a.size() > 1 && b.size() > 1 && are_all_equal(a) && are_all_equal(b))
            notes.push_back(
                fmt::format("The output of '{}' differs between the sides, so they may not do the same work. "
                            "With --same-output that fails.",
                            title));
        return;
    }
    if (are_all_equal(a) && !differ) return;
    for (Row& row : rows) {
        if (row.verdict == Verdict::failed) continue;
        row.verdict = Verdict::failed;
        row.error = are_all_equal(a)
                        ? "side B printed another output than side A, which --same-output forbids"
                        : "side A's output varies from run to run, so --same-output cannot check it; print "
                          "only the answer, and what --extract takes";
    }
}

}  // namespace regress::job
