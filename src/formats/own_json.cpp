#include "formats/own_json.hpp"

#include <nlohmann/json.hpp>
#include <span>

#include "stats/summary.hpp"

namespace regress {
namespace {

Json json_of(const std::optional<Verdict>& verdict) {
    return verdict ? Json(name_of(*verdict)) : Json();
}

Json json_of(const Series& series) {
    const std::vector<double>& samples = series.samples;
    const bool any = !samples.empty();
    Json json{{"median", any ? Json(median(samples)) : Json()},
              {"mean", any ? Json(mean(samples)) : Json()},
              {"p90", any ? Json(quantile(samples, 0.9)) : Json()},
              {"n", samples.size()},
              {"samples", samples}};
    if (!series.counters.empty()) json["counters"] = series.counters;
    return json;
}

void add_ratio(Json& json, const Finding& finding) {
    json["ratio"] = finding.ratio ? Json(*finding.ratio) : Json();
    json["interval"] = finding.interval ? Json{finding.interval->low, finding.interval->high} : Json();
}

Json json_of(const Row& row) {
    Json json{{"name", name_of(row.id)}};
    if (!row.id.case_name.empty()) {
        json["variant"] = row.id.subject;
        json["case"] = row.id.case_name;
    }
    json["device"] = row.id.device;
    json["params"] = row.id.params;
    json["metric"] = row.metric.name;
    json["unit"] = row.metric.unit;
    json["better"] = name_of(row.metric.better);
    if (row.a) json["a"] = json_of(*row.a);
    if (row.b) json["b"] = json_of(*row.b);
    add_ratio(json, row.finding);
    json["verdict"] = json_of(row.verdict);
    json["evidence"] = row.a && row.b ? Json(name_of(row.finding.evidence)) : Json();
    if (row.finding.some_runs_only) json["some_runs_only"] = true;
    if (row.timed_out) json["timed_out"] = true;
    if (row.finding.more_runs > 0) json["more_runs"] = row.finding.more_runs;
    if (!row.error.empty()) json["error"] = row.error;
    return json;
}

Json json_of(const Machine& machine) {
    return {{"cpu", machine.cpu},
            {"cores", machine.cores},
            {"memory_bytes", machine.memory_bytes},
            {"system", machine.system},
            {"architecture", machine.architecture},
            {"host", machine.host}};
}

Json json_of(const GeometricMean& mean) {
    return {{"metric", mean.metric},
            {"better", name_of(mean.better)},
            {"ratio", mean.ratio},
            {"count", mean.count}};
}

Json json_of(const SideLabel& side) {
    return {{"description", side.description}, {"commit", side.commit.empty() ? Json() : Json(side.commit)}};
}

Json json_of(const Candidate& candidate) {
    const auto& commit = candidate.commit;
    if (!commit) return {{"value", candidate.id}};
    return {{"commit", commit->id},
            {"subject", commit->subject},
            {"author", commit->author},
            {"date", commit->date}};
}

Json json_of(const Effect& effect) {
    Json json;
    add_ratio(json, effect.confirmation.finding);
    json["explained"] = effect.explained;
    json["confirmation"] = json_of(effect.confirmation);
    return json;
}

Json json_of(const Culprit& culprit) {
    Json json{{"kind", name_of(culprit.kind)}};
    if (culprit.kind != CauseKind::switches) json.update(json_of(culprit.candidates.back()));
    json["candidates"] = Json::array();
    for (const Candidate& candidate : culprit.candidates) json["candidates"].push_back(candidate.id);
    if (culprit.kind != CauseKind::switches) json["parent"] = culprit.parent.id;
    if (culprit.moved_by) {
        json["submodule"] = culprit.submodule;
        json["moved_by"] = culprit.moved_by->id;
    }
    json.update(json_of(culprit.effects.front()));
    json["other_effects"] = Json::array();
    for (const Effect& effect : std::span(culprit.effects).subspan(1))
        json["other_effects"].push_back(json_of(effect));
    json["check"] = culprit.check.empty() ? Json() : Json(culprit.check);
    return json;
}

Json json_of(const Suspects& suspects) {
    return {{"first", suspects.first.id},
            {"last", suspects.last.id},
            {"count", suspects.count},
            {"probability", suspects.probability}};
}

Json json_of(const Search& search) {
    Json json{{"name", name_of(search.id)},   {"device", search.id.device},
              {"params", search.id.params},   {"metric", search.metric.name},
              {"rest", name_of(search.rest)}, {"rest_ratio", search.rest_ratio}};
    if (search.suspects) json["suspects"] = json_of(*search.suspects);
    json["measured"] = Json::array();
    for (const ChartPoint& point : search.chart)
        json["measured"].push_back(
            {{"id", point.candidate.id}, {"depth", point.depth}, {"ratio", point.ratio}});
    return json;
}

Json json_of(const Skipped& skipped) {
    Json json = json_of(skipped.candidate);
    json["error"] = skipped.error;
    return json;
}

template <typename Item>
Json json_of(const std::vector<Item>& items) {
    Json json = Json::array();
    for (const Item& item : items) json.push_back(json_of(item));
    return json;
}

Machine read_machine(const JsonValue& json) {
    return {json.at("cpu").text(),    json.at("cores").count(),       json.at("memory_bytes").count(),
            json.at("system").text(), json.at("architecture").text(), json.at("host").text()};
}

Series read_series(const JsonValue& json) {
    Series series;
    for (const JsonValue& sample : json.at("samples").items()) {
        if (series.samples.emplace_back(sample.number()) < 0) sample.reject("a number of zero or more");
    }
    if (series.samples.empty()) json.at("samples").reject("a list of one sample or more");
    if (const auto counters = json.find("counters")) {
        for (const JsonValue& each : counters->members()) series.counters.emplace(each.key(), each.number());
    }
    return series;
}

Row read_row(const JsonValue& json) {
    Row row;
    const auto variant = json.find("variant");
    row.id.subject = variant ? variant->text() : json.at("name").text();
    row.id.case_name = variant ? json.at("case").text() : "";
    row.id.device = json.at("device").text();
    for (const JsonValue& each : json.at("params").members()) row.id.params.emplace(each.key(), each.text());
    const auto better = better_named(json.at("better").text());
    if (!better) json.at("better").reject(R"("lower" or "higher")");
    row.metric = {json.at("metric").text(), json.at("unit").text(), *better};
    row.a = read_series(json.at("a"));
    return row;
}

}  // namespace

Json to_json(const Report& report) {
    const Provenance& provenance = report.provenance;
    Json json{{"schema", json_schema},
              {"verdict", json_of(overall_verdict(report.rows))},
              {"runs", report.runs},
              {"builds", report.builds},
              {"interrupted", report.interrupted}};
    if (report.sides.size() > 1) {
        json["threshold"] = report.threshold;
        json["alpha"] = report.alpha;
    }
    json["seed"] = provenance.seed;
    json["command"] = provenance.command;
    json["version"] = provenance.version;
    json["date"] = provenance.date;
    json["machine"] = json_of(provenance.machine);
    json["device_models"] = report.device_models;
    json["sides"] = json_of(report.sides);
    json["notes"] = report.notes;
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
    json[report.kind == CauseKind::commit ? "commits" : "searched"] = report.searched;
    json["resumed_runs"] = report.resumed_runs;
    json["culprits"] = json_of(report.culprits);
    json["other_changes"] = json_of(report.other_changes);
    json["searches"] = json_of(report.searches);
    json["skipped"] = json_of(report.skipped);
    for (const Search& search : report.searches) {
        if (search.suspects && !json.contains("suspects")) json["suspects"] = json_of(*search.suspects);
    }
    return json;
}

Report read_recording(const JsonValue& json) {
    Report report;
    report.provenance = {.version = json.at("version").text(),
                         .date = json.at("date").text(),
                         .command = json.at("command").text(),
                         .seed = json.at("seed").count(),
                         .machine = read_machine(json.at("machine"))};
    if (const auto models = json.find("device_models")) {
        for (const JsonValue& each : models->members()) report.device_models.emplace(each.key(), each.text());
    }
    for (const JsonValue& row : json.at("results").items()) report.rows.push_back(read_row(row));
    if (report.rows.empty()) json.at("results").reject("a list of one result or more");
    return report;
}

}  // namespace regress
