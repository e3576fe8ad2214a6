#include "formats/own_json.hpp"

#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "stats/summary.hpp"

namespace regress::formats {
namespace {

Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json json_of(const std::optional<Verdict>& verdict) {
    return verdict ? Json(name_of(*verdict)) : Json();
}

Json json_of(const Series& series) {
    const std::vector<double>& samples = series.samples;
    if (const auto& stated = series.stated) return {{"median", stated->median}, {"n", stated->count}};
    const bool any = !samples.empty();
    Json json{{"median", any ? Json(stats::median(samples)) : Json()},
              {"mean", any ? Json(stats::mean(samples)) : Json()},
              {"p90", any ? Json(stats::quantile(samples, 0.9)) : Json()},
              {"n", samples.size()},
              {"samples", samples}};
    if (!series.counters.empty()) json["counters"] = series.counters;
    return json;
}

void add_ratio(Json& json, const TestResult& result) {
    json["ratio"] = result.ratio ? Json(*result.ratio) : Json();
    json["interval"] = result.interval ? Json{result.interval->low, result.interval->high} : Json();
}

Json json_of(const Row& row) {
    Json json = to_json(row.id, row.metric);
    if (row.a) json["a"] = json_of(*row.a);
    if (row.b) json["b"] = json_of(*row.b);
    add_ratio(json, row.result);
    json["verdict"] = json_of(row.verdict);
    json["evidence"] = row.a && row.b ? Json(name_of(row.result.evidence)) : Json();
    if (row.result.some_runs_only) json["some_runs_only"] = true;
    if (row.result.looks_regressed) json["looks_regressed"] = true;
    if (row.timed_out) json["timed_out"] = true;
    if (const auto& layouts = row.layouts)
        json["layouts"] = {{"count", layouts->count},
                           {"spread", layouts->spread},
                           {"as_built", layouts->as_built ? Json(*layouts->as_built) : Json()}};
    if (row.is_layout_unchecked) json["layout_unchecked"] = true;
    if (row.has_other_workloads) json["other_workloads"] = true;
    if (row.result.alpha > 0) json["alpha"] = row.result.alpha;
    if (row.rule_out)
        json.update(
            {{"rule_out", *row.rule_out}, {"could_miss", row.could_miss ? Json(*row.could_miss) : Json()}});
    if (row.result.more_runs > 0) json["more_runs"] = row.result.more_runs;
    if (!row.error.empty()) json["error"] = row.error;
    if (!row.benchmark.empty()) json["benchmark"] = row.benchmark;
    if (row.threshold) json["threshold"] = *row.threshold;
    if (row.allowance > 0) json["allowance"] = row.allowance;
    if (row.drift) json["drift"] = *row.drift;
    if (!row.waiver.empty()) json["waived"] = row.waiver;
    if (row.side > 1) json["side"] = row.side;
    if (row.explanation) json["explanation"] = to_json(*row.explanation);
    return json;
}

Json json_of(const GeometricMean& mean) {
    return {{"metric", mean.metric},
            {"better", name_of(mean.better)},
            {"ratio", mean.ratio},
            {"count", mean.count}};
}

Json json_of(const SideLabel& side) {
    return {{"description", side.description}, {"commit", text_or_null(side.commit)}};
}

Json json_of(const Candidate& candidate) {
    const auto& commit = candidate.commit;
    if (!commit) return {{"value", candidate.id}, {"label", candidate.label}};
    return {{"commit", commit->id},
            {"subject", commit->subject},
            {"author", commit->author},
            {"date", commit->date},
            {"label", candidate.label}};
}

Json json_of(const Effect& effect) {
    Json json;
    add_ratio(json, effect.confirmation.result);
    json["explained"] = effect.explained;
    json["confirmation"] = json_of(effect.confirmation);
    return json;
}

void add_contents(Json& json, const Culprit& culprit) {
    json["diffstat"] = Json::array();
    for (const auto& [file, added, removed] : culprit.diffstat)
        json["diffstat"].push_back({{"file", file}, {"added", added}, {"removed", removed}});
    json["builds"] = {{"parent", text_or_null(culprit.builds[0])},
                      {"culprit", text_or_null(culprit.builds[1])}};
    if (!culprit.hunks.empty()) {
        json["hunks"] = to_json(culprit.hunks);
        json["hunks_searched"] = culprit.hunks_searched;
    }
    if (const auto& revert = culprit.revert) {
        Json& inner =
            json["revert"] = {{"applies", revert->applies}, {"patch", revert->patch}, {"file", revert->file}};
        add_ratio(inner, revert->comparison.value_or(Row()).result);
        if (revert->comparison) inner["comparison"] = json_of(*revert->comparison);
        if (!revert->error.empty()) inner["error"] = revert->error;
    }
}

Json json_of(const PackageChange& change) {
    return {{"name", change.name}, {"from", text_or_null(change.from)}, {"to", text_or_null(change.to)}};
}

Json json_of(const Culprit& culprit) {
    Json json{{"kind", name_of(culprit.kind)}};
    if (culprit.kind != CauseKind::switches) json.update(json_of(culprit.candidates.back()));
    json["candidates"] = Json::array();
    for (const Candidate& candidate : culprit.candidates) json["candidates"].push_back(candidate.id);
    if (culprit.kind != CauseKind::switches) json["parent"] = culprit.parent.id;
    if (culprit.moved_by) {
        if (!culprit.submodule.empty()) json["submodule"] = culprit.submodule;
        json["moved_by"] = culprit.moved_by->id;
    }
    if (!culprit.packages.empty()) json["package"] = json_of(culprit.packages.front());
    for (std::size_t other = 1; other < culprit.packages.size(); ++other)
        json["with_packages"].push_back(json_of(culprit.packages[other]));
    if (!culprit.repository.empty()) json["repository"] = culprit.repository;
    if (!culprit.pinned_in.empty()) json["pinned_in"] = culprit.pinned_in;
    json.update(json_of(culprit.effects.front()));
    json["other_effects"] = Json::array();
    for (const Effect& effect : std::span(culprit.effects).subspan(1))
        json["other_effects"].push_back(json_of(effect));
    json["check"] = text_or_null(culprit.check);
    if (culprit.undone_by) json["undone_by"] = culprit.undone_by->id;
    if (!culprit.remark.empty()) json["remark"] = culprit.remark;
    add_contents(json, culprit);
    Json& details = json["details"] = {{"candidates", Json::array()}, {"parent", json_of(culprit.parent)}};
    for (const Candidate& candidate : culprit.candidates) details["candidates"].push_back(json_of(candidate));
    if (culprit.undone_by) details["undone_by"] = json_of(*culprit.undone_by);
    if (culprit.moved_by) details["moved_by"] = json_of(*culprit.moved_by);
    return json;
}

Json json_of(const Suspects& suspects) {
    return {{"first", suspects.first.id},
            {"last", suspects.last.id},
            {"count", suspects.count},
            {"probability", suspects.probability},
            {"details", {{"first", json_of(suspects.first)}, {"last", json_of(suspects.last)}}}};
}

Json json_of(const Search& search) {
    Json json = to_json(search.id, search.metric);
    json["rest"] = name_of(search.residual);
    json["rest_ratio"] = search.residual_ratio;
    if (search.suspects) json["suspects"] = json_of(*search.suspects);
    json["measured"] = Json::array();
    for (const auto& [candidate, depth, ratio, interval] : search.chart) {
        json["measured"].push_back(
            {{"id", candidate.id}, {"label", candidate.label}, {"depth", depth}, {"ratio", ratio}});
        if (interval) json["measured"].back()["interval"] = {interval->low, interval->high};
        if (candidate.commit) json["measured"].back()["subject"] = candidate.commit->subject;
    }
    return json;
}

Json json_of(const Skipped& skipped) {
    Json json = json_of(skipped.candidate);
    json["error"] = skipped.error;
    return json;
}

Json json_of(const Gate::Entry& entry) {
    return {
        {"name", entry.name}, {"outcome", name_of(entry.outcome)}, {"reason", text_or_null(entry.reason)}};
}

Json json_of(const Difference& difference) {
    return {{"what", difference.what}, {"a", difference.a}, {"b", difference.b}};
}

Json json_of(const SharedMove& move) {
    return {{"platform", move.platform},
            {"commit", move.commit},
            {"subject", text_or_null(move.subject)},
            {"kind", name_of(move.kind)},
            {"moved", move.moved},
            {"measured", move.measured},
            {"interval", move.ratios ? Json{move.ratios->low, move.ratios->high} : Json()},
            {"bisect", text_or_null(move.bisect)}};
}

Json json_of(const Trend& trend) {
    Json json = to_json(trend.id, trend.metric);
    json["platform"] = trend.platform;
    for (const char* key : {"changes", "creeps", "unconfirmed"}) json[key] = Json::array();
    for (const TrendChange& change : trend.changes) {
        const auto ratio = change.ratio();
        Json entry{{"index", change.index},
                   {"commit", change.commit},
                   {"ratio", ratio ? Json(*ratio) : Json()},
                   {"before", change.before},
                   {"after", change.after},
                   {"verdict", name_of(trend.verdict_of(change))},
                   {"subject", text_or_null(change.subject)},
                   {"redefined", change.is_redefined},
                   {"bisect", text_or_null(change.bisect)},
                   {"kind", name_of(change.kind)},
                   {"shared", change.is_shared},
                   {"recent", change.is_recent},
                   {"remark", text_or_null(change.remark)}};
        // Readers of `changes` expect steps that hold.
        const char* list = change.kind == TrendKind::unconfirmed ? "unconfirmed" : "changes";
        if (change.kind == TrendKind::creep) {
            list = "creeps";
            entry["last_index"] = change.latest;
        }
        json[list].push_back(std::move(entry));
    }
    // Both keys first, since adding a member may copy those before it.
    for (const char* key : {"commits", "values"}) json[key] = nullptr;
    json["commits"] = trend.commits;
    json["values"] = trend.values;
    return json;
}

template <typename Item>
Json json_of(const std::vector<Item>& items) {
    Json json = Json::array();
    for (const Item& item : items) json.push_back(json_of(item));
    return json;
}

}  // namespace

Json to_json(const Report& report) {
    const Provenance& provenance = report.provenance;
    Json json{{"schema", json_schema},
              {"verdict", json_of(verdict_of(report))},
              {"runs", report.runs},
              {"builds", report.builds},
              {"interrupted", report.interrupted}};
    if (report.sides.size() > 1) {
        json["threshold"] = report.threshold;
        json["alpha"] = report.alpha;
    }
    if (const auto& gate = report.gate) {
        json["gate"] = passes(report) ? "passed" : "failed";
        json["strict"] = report.is_strict;
        json["could_miss"] =
            passes(report) && could_miss(report) ? Json(could_miss(report).value_or(0)) : Json();
        json["rule_changes"] = gate->rule_changes;
        json["outcomes"] = json_of(gate->benchmarks);
    }
    if (report.is_suite) json["suite"] = true;
    json["seed"] = provenance.seed;
    json["command"] = provenance.command;
    json["version"] = provenance.version;
    json["date"] = provenance.date;
    json["machine"] = to_json(provenance.machine);
    json["device_models"] = report.device_models;
    json["sides"] = json_of(report.sides);
    json["notes"] = report.gate ? report.gate->rule_changes : std::vector<std::string>();
    for (const std::string& note : report.cautions) json["notes"].push_back(note);
    for (const std::string& note : report.notes.texts()) json["notes"].push_back(note);
    json["details"] = report.notes.texts(Note::Weight::detail);
    if (!report.cautions.empty()) json["cautions"] = report.cautions;
    if (!report.differences.empty()) json["differences"] = json_of(report.differences);
    if (report.sides.size() > 1) {
        const std::vector<GeometricMean> means = geometric_means(report.rows);
        json["geomean"] = means.empty() ? Json() : Json(means.front().ratio);
        json["geomeans"] = json_of(means);
    }
    json["results"] = json_of(report.rows);
    return json;
}

Json to_json(const BisectReport& report) {
    Json json = to_json(report.ends);
    json["verdict"] = name_of(report.verdict);
    json["kind"] = name_of(report.kind);
    json[report.kind == CauseKind::commit ? "commits" : "searched"] = report.searched;
    json["resumed_runs"] = report.resumed_runs;
    json["culprits"] = json_of(report.culprits);
    json["other_changes"] = json_of(report.other_changes);
    json["unchecked"] = json_of(report.unchecked);
    json["searches"] = json_of(report.searches);
    json["skipped"] = json_of(report.skipped);
    for (const Search& search : report.searches) {
        if (search.suspects && !json.contains("suspects")) json["suspects"] = json_of(*search.suspects);
    }
    return json;
}

Json to_json(const HistoryReport& report) {
    Json json{{"schema", json_schema}, {"threshold", report.threshold}, {"notes", report.notes.texts()}};
    json["shared_moves"] = json_of(report.shared_moves);
    if (const auto& check = report.recent)
        json["recent"] = {
            {"commits", check->commits},           {"verdict", name_of(check->verdict)},
            {"too_short", check->too_short},       {"stopped", check->stopped},
            {"new_platform", check->new_platform}, {"unmeasured", text_or_null(check->unmeasured)}};
    json["series"] = json_of(report.series);
    return json;
}

bool change_texts(Json& json, const std::function<std::string(const std::string&)>& change) {
    if (std::string* text = json.get_ptr<std::string*>()) {
        const std::string before = std::exchange(*text, change(*text));
        return *text != before;
    }
    if (!json.is_structured()) return false;
    bool has_changed = false;
    for (Json& inner : json) has_changed = change_texts(inner, change) || has_changed;
    return has_changed;
}

Json to_json(const Machine& machine) {
    return {{"cpu", machine.cpu},
            {"cores", machine.cores},
            {"memory_bytes", machine.memory_bytes},
            {"system", machine.system},
            {"architecture", machine.architecture},
            {"host", machine.host},
            {"facts", machine.facts}};
}

Json to_json(const BenchmarkId& id, const Metric& metric) {
    Json json{{"name", name_of(id)}};
    if (!id.case_name.empty()) {
        json["variant"] = id.subject;
        json["case"] = id.case_name;
    }
    json["device"] = id.device;
    json["params"] = id.params;
    json["metric"] = metric.name;
    json["unit"] = metric.unit;
    json["better"] = name_of(metric.better);
    return json;
}

}  // namespace regress::formats
