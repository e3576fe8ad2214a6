
#include <algorithm>
#include <set>

#include "formats/json_fields.hpp"
#include "formats/own_json.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"

namespace regress::formats {
namespace {

// The list starts with those that a report shows first.
Notes notes_in(const JsonValue& json) {
    std::vector<std::string> first = list_at(json, "rule_changes");
    append(first, list_at(json, "cautions"));
    const std::vector<std::string> listed = list_at(json, "details");
    const std::set details(listed.begin(), listed.end());
    Notes notes;
    for (const std::string& text : list_at(json, "notes")) {
        if (!contains(first, text))
            notes.add(
                Note::quoting(text, details.contains(text) ? Note::Weight::detail : Note::Weight::advice));
    }
    return notes;
}

Series read_series(const JsonValue& json) {
    Series series;
    for (const JsonValue& sample : json.items_at("samples")) {
        if (series.samples.emplace_back(sample.number()) < 0) sample.reject("a number of zero or more");
    }
    if (series.samples.empty() && json.has("median"))
        series.stated = {json.at("median").number(), std::max<std::size_t>(count_at(json, "n"), 1)};
    for (const JsonValue& each : json.members_at("counters"))
        series.counters.emplace(each.key(), each.number());
    return series;
}

void read_ratio(const JsonValue& json, TestResult& result) {
    result.ratio = number_at(json, "ratio");
    if (result.ratio.value_or(0) < 0) json.at("ratio").reject("a number of zero or more");
    result.interval = read_interval(json);
}

void set_verdict(Row& row, std::optional<Verdict> verdict) {
    row.verdict = verdict;
    for (const Change change : {Change::none, Change::up, Change::down}) {
        if (verdict_for(change, row.metric.better) == verdict) row.result.change = change;
    }
}

Row read_row(const JsonValue& json) {
    Row row{.id = read_id(json),
            .metric = read_metric(json),
            .error = json.text_at("error"),
            .timed_out = flag_at(json, "timed_out"),
            .benchmark = json.text_at("benchmark"),
            .threshold = number_at(json, "threshold"),
            .allowance = number_at(json, "allowance").value_or(0),
            .drift = number_at(json, "drift"),
            .waiver = json.text_at("waived")};
    if (json.has("a")) row.a = read_series(json.at("a"));
    if (json.has("b")) row.b = read_series(json.at("b"));
    read_ratio(json, row.result);
    set_verdict(row, named_at(json, "verdict", Verdict::removed));
    row.result.evidence = named_at(json, "evidence", Evidence::single).value_or(Evidence::paired);
    row.result.some_runs_only = flag_at(json, "some_runs_only");
    row.result.looks_regressed = flag_at(json, "looks_regressed");
    row.result.alpha = number_at(json, "alpha").value_or(0);
    row.is_layout_unchecked = flag_at(json, "layout_unchecked");
    row.has_other_workloads = flag_at(json, "other_workloads");
    row.could_miss = number_at(json, "could_miss");
    row.rule_out = number_at(json, "rule_out");
    row.result.more_runs = count_at(json, "more_runs");
    row.side = std::clamp<std::size_t>(count_at(json, "side"), 1, most_sides - 1);
    if (const auto layouts = json.find("layouts"))
        row.layouts = {count_at(*layouts, "count"), layouts->at("spread").number(),
                       number_at(*layouts, "as_built")};
    if (json.has("explanation")) row.explanation = read_explanation(json.at("explanation"));
    return row;
}

Report read_report(const JsonValue& json) {
    Report report;
    report.provenance = {json.text_at("version"), json.text_at("date"), json.text_at("command"),
                         count_at(json, "seed")};
    for (const JsonValue& side : json.items_at("sides"))
        report.sides.push_back({side.text_at("description"), side.text_at("commit")});
    report.rows = each_at(json, "results", read_row);
    report.device_models = json.texts_at("device_models");
    report.runs = count_at(json, "runs");
    report.builds = count_at(json, "builds");
    report.threshold = number_at(json, "threshold").value_or(0);
    report.alpha = number_at(json, "alpha").value_or(0);
    report.interrupted = flag_at(json, "interrupted");
    report.notes = notes_in(json);
    report.cautions = list_at(json, "cautions");
    report.is_suite = flag_at(json, "suite");
    for (const JsonValue& each : json.items_at("differences"))
        report.differences.push_back({each.text_at("what"), each.text_at("a"), each.text_at("b")});
    if (json.has("gate")) {
        Gate& gate = report.gate.emplace(Gate{.rule_changes = list_at(json, "rule_changes")});
        gate.benchmarks = each_at(json, "outcomes", [](const JsonValue& each) {
            return Gate::Entry{each.text_at("name"),
                               named_at(each, "outcome", GateOutcome::skipped).value_or(GateOutcome::none),
                               each.text_at("reason")};
        });
    }
    report.is_strict = flag_at(json, "strict");
    if (json.has("machine")) report.provenance.machine = read_machine(json.at("machine"));
    return report;
}

Candidate bare_candidate(const std::string& id, CauseKind kind) {
    return {id, kind == CauseKind::commit ? short_id(id) : id};
}

Candidate read_candidate(const JsonValue& json) {
    const bool is_commit = json.has("commit");
    Candidate candidate = bare_candidate(json.text_at(is_commit ? "commit" : "value"),
                                         is_commit ? CauseKind::commit : CauseKind::value);
    if (json.has("label")) candidate.label = json.text_at("label");
    if (is_commit && json.has("subject"))
        candidate.commit = {candidate.id, json.text_at("subject"), json.text_at("author"),
                            json.text_at("date")};
    return candidate;
}

Effect read_effect(const JsonValue& json) {
    Effect effect;
    effect.explained = number_at(json, "explained").value_or(0);
    if (json.has("confirmation")) {
        effect.confirmation = read_row(json.at("confirmation"));
        return effect;
    }
    Row& row = effect.confirmation = {{"the benchmark"}, {"wall", "s"}};
    read_ratio(json, row.result);
    set_verdict(row, row.result.ratio.value_or(1) < 1 ? Verdict::improved : Verdict::regressed);
    return effect;
}

void read_contents(const JsonValue& json, Culprit& culprit) {
    culprit.diffstat = each_at(json, "diffstat", [](const JsonValue& each) {
        return FileStat{each.at("file").text(), count_at(each, "added"), count_at(each, "removed")};
    });
    if (const auto builds = json.find("builds"))
        culprit.builds = {builds->text_at("parent"), builds->text_at("culprit")};
    culprit.hunks = read_hunks(json, "hunks");
    culprit.hunks_searched = count_at(json, "hunks_searched");
    const auto revert = json.find("revert");
    if (!revert) return;
    culprit.revert = {
        flag_at(*revert, "applies"), revert->text_at("patch"), revert->text_at("file"),
        revert->has("comparison") ? std::optional(read_row(revert->at("comparison"))) : std::nullopt,
        revert->text_at("error")};
}

PackageChange read_package(const JsonValue& json) {
    return {json.text_at("name"), json.text_at("from"), json.text_at("to")};
}

Culprit read_culprit(const JsonValue& json) {
    const CauseKind kind = named_at(json, "kind", CauseKind::package).value_or(CauseKind::commit);
    Culprit culprit{.kind = kind,
                    .parent = bare_candidate(json.text_at("parent"), kind),
                    .submodule = json.text_at("submodule"),
                    .remark = json.text_at("remark"),
                    .effects = each_at(json, "other_effects", read_effect),
                    .check = json.text_at("check"),
                    .packages = each_at(json, "with_packages", read_package),
                    .repository = json.text_at("repository"),
                    .pinned_in = json.text_at("pinned_in")};
    if (json.has("package"))
        culprit.packages.insert(culprit.packages.begin(), read_package(json.at("package")));
    culprit.effects.insert(culprit.effects.begin(), read_effect(json));
    if (const auto details = json.find("details")) {
        culprit.candidates = each_at(*details, "candidates", read_candidate);
        culprit.parent = read_candidate(details->at("parent"));
        if (details->has("undone_by")) culprit.undone_by = read_candidate(details->at("undone_by"));
        if (details->has("moved_by")) culprit.moved_by = read_candidate(details->at("moved_by"));
    } else {
        for (const std::string& id : list_at(json, "candidates"))
            culprit.candidates.push_back(id == json.text_at("commit") ? read_candidate(json)
                                                                      : bare_candidate(id, kind));
    }
    read_contents(json, culprit);
    if (culprit.candidates.empty()) json.at("candidates").reject("a list of one candidate or more");
    return culprit;
}

Search read_search(const JsonValue& json, CauseKind kind) {
    Search search{read_id(json), read_metric(json),
                  named_at(json, "rest", Residual::open).value_or(Residual::open),
                  number_at(json, "rest_ratio").value_or(1)};
    if (const auto suspects = json.find("suspects")) {
        const auto details = suspects->find("details");
        const auto end = [&](const char* key) {
            return details ? read_candidate(details->at(key)) : bare_candidate(suspects->text_at(key), kind);
        };
        search.suspects = {end("first"), end("last"), count_at(*suspects, "count"),
                           number_at(*suspects, "probability").value_or(0)};
    }
    constexpr std::uint64_t deepest = 16;
    for (const JsonValue& point : json.items_at("measured")) {
        ChartPoint& added = search.chart.emplace_back(
            ChartPoint{bare_candidate(point.text_at("id"), kind), std::min(count_at(point, "depth"), deepest),
                       point.at("ratio").number(), read_interval(point)});
        if (added.ratio <= 0) point.at("ratio").reject("a number above zero");
        if (point.has("label")) added.candidate.label = point.text_at("label");
        if (point.has("subject")) added.candidate.commit = {added.candidate.id, point.text_at("subject")};
    }
    return search;
}

BisectReport read_bisect(const JsonValue& json) {
    BisectReport report{
        .ends = read_report(json),
        .kind = named_at(json, "kind", CauseKind::package).value_or(CauseKind::commit),
        .verdict = named_at(json, "verdict", Verdict::removed).value_or(Verdict::inconclusive),
        .searched = count_at(json, "commits") + count_at(json, "searched"),
        .resumed_runs = count_at(json, "resumed_runs"),
        .culprits = each_at(json, "culprits", read_culprit),
        .other_changes = each_at(json, "other_changes", read_culprit),
        .unchecked = each_at(json, "unchecked", read_culprit),
        .skipped = each_at(json, "skipped", [](const JsonValue& each) {
            return Skipped{read_candidate(each), each.text_at("error")};
        })};
    report.searches =
        each_at(json, "searches", [&](const JsonValue& each) { return read_search(each, report.kind); });
    return report;
}

TrendChange read_trend_change(const JsonValue& json, std::size_t points) {
    const std::size_t index = json.at("index").count();
    if (points > 0 && index >= points) json.at("index").reject("the place of a value");
    const double before = number_at(json, "before").value_or(1);
    return {.index = index,
            .commit = json.text_at("commit"),
            .before = before,
            .after = number_at(json, "after").value_or(before * number_at(json, "ratio").value_or(1)),
            .subject = json.text_at("subject"),
            .is_redefined = flag_at(json, "redefined"),
            .bisect = json.text_at("bisect"),
            .kind = named_at(json, "kind", TrendKind::unconfirmed).value_or(TrendKind::step),
            .earliest = index,
            .latest = std::max<std::size_t>(index, count_at(json, "last_index")),
            .remark = json.text_at("remark"),
            .is_shared = flag_at(json, "shared"),
            .is_recent = flag_at(json, "recent")};
}

Trend read_trend(const JsonValue& json) {
    Trend trend{read_id(json), read_metric(json), json.text_at("platform"), list_at(json, "commits"),
                each_at(json, "values", [](const JsonValue& value) { return value.number(); })};
    if (trend.commits.size() != trend.values.size()) json.reject("a series with a commit for each value");
    for (const char* list : {"changes", "creeps", "unconfirmed"}) {
        for (const JsonValue& each : json.items_at(list))
            trend.changes.push_back(read_trend_change(each, trend.values.size()));
    }
    std::ranges::stable_sort(trend.changes, {}, &TrendChange::index);
    return trend;
}

SharedMove read_shared_move(const JsonValue& json) {
    return {
        json.text_at("platform"), json.text_at("commit"),
        json.text_at("subject"),  named_at(json, "kind", TrendKind::unconfirmed).value_or(TrendKind::step),
        count_at(json, "moved"),  count_at(json, "measured"),
        read_interval(json),      json.text_at("bisect")};
}

HistoryReport read_history_report(const JsonValue& json) {
    HistoryReport report{each_at(json, "series", read_trend), number_at(json, "threshold").value_or(0),
                         notes_in(json), each_at(json, "shared_moves", read_shared_move)};
    if (const auto check = json.find("recent"))
        report.recent =
            RecentCheck{count_at(*check, "commits"),
                        named_at(*check, "verdict", Verdict::removed).value_or(Verdict::inconclusive),
                        list_at(*check, "too_short"),
                        list_at(*check, "stopped"),
                        check->text_at("unmeasured"),
                        list_at(*check, "new_platform")};
    return report;
}

}  // namespace

Machine read_machine(const JsonValue& json) {
    return {json.text_at("cpu"),    count_at(json, "cores"),      count_at(json, "memory_bytes"),
            json.text_at("system"), json.text_at("architecture"), json.text_at("host"),
            json.texts_at("facts")};
}

BenchmarkId read_id(const JsonValue& json) {
    const auto variant = json.find("variant");
    BenchmarkId id{variant ? variant->text() : json.at("name").text(), variant ? json.at("case").text() : ""};
    if (json.has("device")) id.device = json.at("device").text();
    id.params = json.texts_at("params");
    return id;
}

Metric read_metric(const JsonValue& json) {
    return {json.has("metric") ? json.at("metric").text() : "value", json.text_at("unit"),
            named_at(json, "better", Better::higher).value_or(Better::lower)};
}

Document read_document(const JsonValue& json) {
    if (json.has("schema") && json.at("schema").count() > json_schema)
        json.at("schema").reject("a schema that this regress knows, so upgrade it");
    if (json.has("series") && !json.has("history_version")) return read_history_report(json);
    if (json.has("culprits")) return read_bisect(json);
    if (json.has("schema") && json.has("results")) return read_report(json);
    throw FileError(
        "{}: it is no report of regress; save one with --format json, or give a harness's "
        "results to regress compare",
        json.place());
}

Report read_recording(const JsonValue& json) {
    Report report = read_report(json);
    const std::vector<JsonValue> rows = json.at("results").items();
    if (rows.empty()) json.at("results").reject("a list of one result or more");
    for (const JsonValue& row : rows) {
        if (const JsonValue samples = row.at("a").at("samples"); samples.items().empty())
            samples.reject("a list of one sample or more");
    }
    if (report.sides.empty()) report.sides.emplace_back();
    return report;
}

}  // namespace regress::formats
