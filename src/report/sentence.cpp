#include "report/sentence.hpp"

#include <fmt/core.h>

#include <numeric>
#include "report/kernel_sentence.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

// " by 5.9% (2.1% to 9.4%)" or " by a factor of 27.1 (25.0 to 29.3)". The verdict gives the direction.
std::string size_of_change(const TestResult& result) {
    if (!result.ratio || *result.ratio == 0) return "";
    const double ratio = *result.ratio;
    const bool up = ratio >= 1;
    const bool as_factor = ratio >= 2 || ratio <= 0.5;
    const auto show = [&](double value) {
        if (as_factor) return format_value(up ? value : 1 / value, "");
        return format_percent(up ? value - 1 : 1 - value);
    };
    std::string text = fmt::format(" by {}{}", as_factor ? "a factor of " : "", show(ratio));
    if (const auto& interval = result.interval; interval && interval->low > 0) {
        text += fmt::format(" ({} to {})", show(up ? interval->low : interval->high),
                            show(up ? interval->high : interval->low));
    }
    return text;
}

std::string counters_of(const Series& a, const Series& b, const Metric& metric) {
    std::string text;
    for (const auto& [name, value] : b.counters) {
        if (name == metric.name) continue;
        const auto before = a.counters.find(name);
        const bool differs = before != a.counters.end() && before->second != value;
        text += fmt::format(", {} {}{}", name, differs ? format_value(before->second, "") + " → " : "",
                            format_value(value, ""));
    }
    return text;
}

std::string one_side(const Series& series, const Metric& metric) {
    const std::vector<double>& samples = series.samples;
    if (series.stated) return ": " + format_value(typical(series), metric.unit);
    if (samples.empty()) return ": not measured";
    const auto show = [&](double value) { return format_value(value, metric.unit); };
    return fmt::format(": {} (mean {}, 90th percentile {}), {}{}", show(stats::median(samples)),
                       show(stats::mean(samples)), show(stats::quantile(samples, 0.9)),
                       count_of(samples.size(), "run"), counters_of(series, series, metric));
}

std::string two_sides(const Row& row, const Series& a, const Series& b) {
    if (a.size() == 0 || b.size() == 0) return ": not measured";
    if (row.metric.name == "failures" && row.metric.unit.empty() && !a.stated && !b.stated)
        return fmt::format(": {:g} of {} runs failed → {:g} of {}",
                           std::reduce(a.samples.begin(), a.samples.end()), a.size(),
                           std::reduce(b.samples.begin(), b.samples.end()), b.size());
    const TestResult& result = row.result;
    const auto arrow = [&](double from, double to) {
        return fmt::format("{} → {}", format_value(from, row.metric.unit), format_value(to, row.metric.unit));
    };
    const std::string medians = arrow(typical(a), typical(b));
    const std::string estimate = result.ratio ? " at " + format_ratio(*result.ratio, result.interval) : "";

    std::string text;
    if (result.some_runs_only && !a.stated && !b.stated) {
        text = fmt::format(" in some runs, with the typical run{}: mean {}",
                           estimate.empty() ? " unclear" : estimate,
                           arrow(stats::mean(a.samples), stats::mean(b.samples)));
    } else {
        const bool moved = result.change == Change::up || result.change == Change::down;
        text = fmt::format("{}: {}", moved ? size_of_change(result) : estimate, medians);
    }
    text += result.evidence == Evidence::paired && a.size() == b.size()
                ? fmt::format(", {}", count_of(a.size(), "pair"))
                : fmt::format(", {} and {}", a.size(), count_of(b.size(), "run"));
    // The estimate sets each run against its neighbours, and the medians do not.
    constexpr double slack = 1.1;
    constexpr double visible = 0.002;
    const double estimated = result.ratio.value_or(1) - 1;
    const bool are_opposite = estimated * (typical(b) - typical(a)) < 0 && std::abs(estimated) > visible &&
                              std::abs(typical(b) - typical(a)) > visible * typical(a);
    if (const auto& interval = result.interval; are_opposite && !result.some_runs_only) {
        text += result.evidence == Evidence::paired ? ", whose medians point the other way, being unpaired"
                                                    : ", whose medians point the other way";
    } else if (interval && result.evidence == Evidence::paired && !result.some_runs_only &&
               (typical(b) > slack * interval->high * typical(a) ||
                slack * typical(b) < interval->low * typical(a))) {
        text += ", whose medians are off as the machine's speed moved";
    }
    return text + counters_of(a, b, row.metric);
}

}  // namespace

double typical(const Series& series) {
    return series.stated ? series.stated->median : stats::median(series.samples);
}

Sentence sentence_for(const Row& row) {
    Sentence sentence{.subject = title_of(row.id),
                      .verdict = row.verdict ? std::string(name_of(*row.verdict)) : ""};
    const std::string waiver = row.waiver.empty() ? "" : "; waived: " + row.waiver;
    if (!row.error.empty()) {
        sentence.rest = ": " + split(row.error, '\n').front() + waiver;
        return sentence;
    }
    if (std::optional<Sentence> of_a_kernel = kernel_sentence(row)) {
        of_a_kernel->rest += waiver;
        return std::move(*of_a_kernel);
    }
    if (row.metric.name != "wall") sentence.subject += fmt::format(" ({})", row.metric.name);
    if (row.a && row.b) {
        sentence.rest = two_sides(row, *row.a, *row.b);
    } else if (row.result.ratio) {
        sentence.rest = size_of_change(row.result);
    } else if (row.a || row.b || row.verdict != Verdict::removed) {
        sentence.rest = one_side(row.a.value_or(row.b.value_or(Series())), row.metric);
    }
    if (row.timed_out) sentence.rest += "; at least, since runs that timed out count as their limit";
    if (const auto& layouts = row.layouts) {
        const bool has_held = row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
        sentence.rest +=
            fmt::format("; {}over {}", has_held ? "it held " : "", count_of(layouts->count, "layout"));
        if (layouts->as_built)
            sentence.rest += ", and as built it is " + format_ratio(*layouts->as_built, std::nullopt);
    }
    if (row.result.looks_regressed) sentence.rest += "; it looks regressed";
    if (row.verdict == Verdict::inconclusive && row.rule_out && row.could_miss)
        sentence.rest += "; it rules out a slowdown of " + format_percent(*row.could_miss);
    if (row.result.more_runs > 0)
        sentence.rest += fmt::format("; about {} more runs would settle it", row.result.more_runs);
    sentence.rest += waiver;
    return sentence;
}

}  // namespace regress::report
