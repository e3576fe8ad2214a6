#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/own_json.hpp"
#include "formats/series.hpp"
#include "util/errors.hpp"

namespace regress::formats {
namespace {

std::vector<HistorySeries> read_export(const JsonValue& json) {
    const JsonValue version = json.at("history_version");
    if (version.count() > export_version) {
        throw FileError(
            "{}: this history has format version {}, and this regress knows only {}; upgrade regress",
            version.place(), version.count(), export_version);
    }
    std::vector<HistorySeries> all;
    for (const JsonValue& each : json.at("series").items()) {
        HistorySeries& series =
            all.emplace_back(HistorySeries{read_id(each), read_metric(each), each.text_at("platform")});
        series.is_direction_stated = true;
        for (const JsonValue& point : each.at("points").items()) {
            const bool has_failed = version.count() > 1 && !point.find("value");
            series.points.push_back(
                {point.at("commit").text(), has_failed ? std::nan("") : point.at("value").number(),
                 static_cast<std::int64_t>(point.at("time").number()), point.at("job").text(),
                 point.text_at("definition"), point.text_at("options")});
        }
    }
    return all;
}

// Each run is [id, [build, build id, changeset], push time, value, …].
HistorySeries read_graph_runs(const JsonValue& json, const std::string& name) {
    HistorySeries series{{name}, {"value"}};
    for (const JsonValue& run : json.at("test_runs").items()) {
        const std::vector<JsonValue> fields = run.items();
        if (fields.size() < 4 || fields[1].items().size() < 3)
            run.reject("a run with a changeset, a time and a value");
        series.points.push_back(
            {fields[1].items()[2].text(), fields[3].number(), static_cast<std::int64_t>(fields[2].count())});
    }
    return series;
}

}  // namespace

std::string write_export(const std::vector<HistorySeries>& series) {
    Json json{{"history_version", 1}, {"series", Json::array()}};
    for (const HistorySeries& each : series) {
        Json entry = to_json(each.id, each.metric);
        entry["platform"] = each.platform;
        Json& points = entry["points"] = Json::array();
        for (const HistoryPoint& point : each.points) {
            if (point.has_failed()) json["history_version"] = export_version;
            points.push_back({{"commit", point.commit},
                              {"value", point.has_failed() ? Json() : Json(point.value)},
                              {"time", point.time},
                              {"job", point.job},
                              {"definition", point.definition},
                              {"options", point.options}});
        }
        json["series"].push_back(std::move(entry));
    }
    return to_text(json);
}

std::vector<HistorySeries> read_series_json(const JsonValue& json, const std::string& name) {
    if (json.has("history_version")) return read_export(json);
    if (json.has("test_runs")) return {read_graph_runs(json, name)};
    if (json.has("entries")) return read_action_series(json);
    return {};
}

}  // namespace regress::formats
