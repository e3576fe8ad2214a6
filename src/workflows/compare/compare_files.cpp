#include "workflows/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <set>
#include <utility>

#include "explain/attribution.hpp"
#include "formats/read_profile.hpp"
#include "formats/source_text.hpp"
#include "isolation/own_code.hpp"
#include "measure/limits.hpp"
#include "measure/row_test.hpp"
#include "results/faults.hpp"
#include "results/matching.hpp"
#include "results/name_pairing.hpp"
#include "results/note_kinds.hpp"
#include "stats/summary.hpp"
#include "stats/unpaired_test.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/compare/stored_side.hpp"

namespace regress::compare {
namespace {

// A figure that we derived from another row's samples adds nothing to that row unless it has moved.
void drop_unmoved(const std::set<std::size_t>& derived, std::vector<Row>& rows) {
    if (derived.empty()) return;
    std::vector<Row> kept;
    for (std::size_t place = 0; place < rows.size(); ++place) {
        Row& row = rows[place];
        const bool is_unmoved = row.verdict == Verdict::unchanged ||
                                (row.verdict == Verdict::inconclusive && row.result.ratio &&
                                 std::abs(*row.result.ratio - 1) < row.threshold.value_or(0));
        if (!is_unmoved || !derived.contains(place)) kept.push_back(std::move(row));
    }
    rows = std::move(kept);
}

[[noreturn]] void reject_unmatched(const std::vector<Row>& rows, const Report& report,
                                   const settings::RowSpec& rules) {
    const auto example = [&](Verdict verdict) {
        const auto found = std::ranges::find(rows, verdict, &Row::verdict);
        return found != rows.end() ? fmt::format("'{}' ({})", title_of(found->id), found->metric.name)
                                   : "none";
    };
    if (rows.empty()) {
        throw UsageError(
            rules.filter
                ? fmt::format("--filter: '{}' matches no benchmark; leave it out to see their names",
                              rules.filter->text())
                : "every benchmark was skipped, so there is nothing to compare; check how they were run");
    }
    throw UsageError(
        "no benchmark is in both {} and {}: one has {}, the other {}; give results of the same suite",
        report.sides[0].description, report.sides[1].description, example(Verdict::removed),
        example(Verdict::added));
}

bool has_more_faults(const Row& row) {
    return tells_of_all_faults(row) &&
           (row.verdict == Verdict::failed ||
            (!row.verdict && row.a && row.b &&
             std::ranges::max(row.b->samples) > std::ranges::max(row.a->samples)));
}

// A benchmark that crashed takes those after it along, so it is kept where a chosen one is missing.
void apply_filter(const Regex& filter, std::vector<Pairing>& pairings) {
    const auto is_chosen = [&](const Pairing& each) { return filter.is_in(title_of(each.row.id)); };
    const bool lacks_any = std::ranges::any_of(pairings, [&](const Pairing& each) {
        return each.row.verdict == Verdict::removed && is_chosen(each);
    });
    if (std::ranges::none_of(pairings, is_chosen)) pairings.clear();
    std::erase_if(pairings, [&](const Pairing& each) {
        return !is_chosen(each) && !has_more_faults(each.row) &&
               !(lacks_any && each.row.verdict == Verdict::failed);
    });
}

}  // namespace

void judge_stored(Row& row, const settings::RowSpec& rules, stats::Alpha alpha) {
    if (!row.a || !row.b) return;
    // Where A is zero, the threshold's amount is added to both sides, which makes it a ratio.
    const double level = stats::median(row.a->samples);
    const double offset = level > 0 ? 0 : rules.least_amount_for(row.id, row.metric);
    const auto shifted = [&](const Series& side) {
        return offset > 0 ? transformed(side.samples, [&](double value) { return value + offset; })
                          : std::vector<double>();
    };
    const std::vector<double> a = shifted(*row.a);
    const std::vector<double> b = shifted(*row.b);
    const double threshold =
        rules.threshold_for(row.id, row.metric, settings::defaults::unpaired_threshold, level + offset);
    const double chance = std::move(alpha).spend();
    row.threshold = threshold;
    row.result = stats::unpaired_test(offset > 0 ? a : row.a->samples, offset > 0 ? b : row.b->samples,
                                      threshold, chance,
                                      {.drift = row.allowance,
                                       .margin = rules.margin_for(threshold),
                                       .stated_errors = {row.a->stated_error, row.b->stated_error}});
    row.result.alpha = chance;
    row.verdict = verdict_for(row.result.change, row.metric.better);
    const std::optional<Interval> bounds = row.result.interval;
    measure::bound_harm(
        row, !bounds ? std::nullopt
                     : std::optional(std::max(
                           row.metric.better == Better::lower ? bounds->high - 1 : 1 - bounds->low, 0.0)));
    if (offset > 0)
        row.result = {.change = row.result.change, .evidence = row.result.evidence, .alpha = chance};
    measure::fail_if_broken(row);
}

Report compare_files(const std::vector<std::string>& a, const std::vector<std::string>& b,
                     const settings::RowSpec& rules, double alpha, const Params& contents) {
    if (std::ranges::count(a, "-") + std::ranges::count(b, "-") > 1)
        throw UsageError("standard input can be read only once; give the other side as a file");
    const std::string harness = rules.harness.value_or("auto");
    std::future<StoredSide> reading_b = std::async(std::launch::async, read_side, b, harness, contents);
    StoredSide before = read_side(a, harness, contents);
    StoredSide after = b.empty() ? before : reading_b.get();
    merge_files(before, after);
    if (rules.pair) {
        const NamePairing pairing(*rules.pair, before.suite, after.suite);
        pairing.apply(0, before.suite);
        pairing.apply(1, after.suite);
    }

    const auto label_of = [&](const std::vector<std::string>& files, std::size_t side) {
        return SideLabel{join(files, ", ") +
                         (rules.pair ? ", the benchmarks that match " + rules.pair->at(side).text() : "")};
    };
    Report report{.sides = {label_of(a, 0), label_of(b.empty() ? a : b, 1)},
                  .threshold = rules.threshold.share.value_or(settings::defaults::unpaired_threshold),
                  .alpha = alpha,
                  .is_suite = true};
    const ColumnChoice choice{rules.metrics, rules.better, rules.filter};
    require_metrics(choice, {&before.suite, &after.suite});
    report.notes = std::move(before.suite.notes);
    report.notes.add(after.suite.notes);
    if (rules.metrics.empty()) report.notes.add(after.suite.unjudged);
    std::set<std::size_t> derived;  // places among the rows
    std::vector<Pairing> pairings = pair_up(before.suite, after.suite, choice);
    if (rules.filter) apply_filter(*rules.filter, pairings);
    for (Pairing& pairing : pairings) {
        if (pairing.is_derived) derived.insert(report.rows.size());
        report.rows.push_back(std::move(pairing.row));
        report.notes.add(pairing.notes);
    }

    std::size_t matched = std::ranges::count_if(report.rows, [](const Row& row) { return !row.verdict; });
    if (matched == 0 && overall_verdict(report.rows) != Verdict::failed)
        reject_unmatched(report.rows, report, rules);
    stats::Alpha of_all(alpha);
    for (Row& row : report.rows) {
        if (!row.verdict) judge_stored(row, rules, of_all.take_one_of(matched--));
    }
    measure::enforce_limits(rules.limits, report.rows, report.notes);
    if (rules.metrics.empty()) drop_unmoved(derived, report.rows);
    report.differences = differences_between(before.suite.machine, after.suite.machine);
    note_files(before, "A", report.notes);
    note_files(after, "B", report.notes);
    return report;
}

Report compare_profiles(const std::vector<std::string>& a, const std::vector<std::string>& b,
                        const settings::RowSpec& rules, double alpha) {
    const isolation::OwnCode own_code({}, fs::current_path());
    explain::FunctionTable table;
    Row row{.id = {"the profile"}, .metric = {"time"}};
    const auto add_side = [&](const std::vector<std::string>& names, std::size_t side) {
        for (const std::string& name : names) {
            for (const fs::path& file : files_named_by(name)) {
                Profile profile =
                    formats::read_profile(read_input(file, formats::most_input_bytes), name_of_input(file));
                if (!row.metric.unit.empty() && row.metric.unit != profile.unit)
                    throw UsageError(
                        "{}: profiles that count samples and those that hold times do not mix; give profiles "
                        "of one kind",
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
    row.a = add_side(a, 0);
    row.b = add_side(b, 1);
    judge_stored(row, rules, stats::Alpha(alpha));
    const double threshold = row.threshold.value_or(settings::defaults::unpaired_threshold);
    Explanation explanation =
        explain::explain_stored(table, {threshold, alpha, row.result.ratio.value_or(1)});
    explanation.method = "profile";
    Report report{.sides = {{join(a, ", ")}, {join(b, ", ")}},
                  .threshold = threshold,
                  .alpha = alpha,
                  .is_suite = true};
    if (explanation.profiles < 2) report.notes.add(note::one_profile());
    row.explanation = std::move(explanation);
    report.rows = {std::move(row)};
    return report;
}

}  // namespace regress::compare
