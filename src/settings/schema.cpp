#include "settings/schema.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/json_document.hpp"
#include "settings/keys.hpp"

namespace regress {
namespace {

Json reference_to(const std::string& name) {
    return {{"$ref", "#/definitions/" + name}};
}

Json one_or_a_list(const Json& item) {
    return {{"anyOf", {item, {{"type", "array"}, {"items", item}}}}};
}

Json table_of(const Json& value) {
    return {{"type", "object"}, {"additionalProperties", value}};
}

Json number_or_text(const char* pattern) {
    return {{"type", Json::array({"number", "string"})}, {"minimum", 0}, {"pattern", pattern}};
}

Json kinds_of_value() {
    const Json plain{{"type", {"string", "number", "boolean"}}};
    const Json text{{"type", "string"}, {"minLength", 1}};
    Json share = number_or_text(R"(^ *([0-9.]+ *%|0|0?\.[0-9]+|[0-9.]+e-[0-9]+) *$)");
    share["exclusiveMaximum"] = 1;
    return {{"text", text},
            {"texts", one_or_a_list(text)},
            {"plain-values", one_or_a_list(plain)},
            {"share", share},
            {"duration", number_or_text(R"(^ *([0-9.]+ *[a-zµ]* *)+$)")},
            {"size", number_or_text(R"(^[0-9.]+ *([KMGTkmgt]([Ii]?[Bb])?|[Bb])?$)")},
            {"count", {{"type", "integer"}, {"minimum", 0}}},
            {"variables", table_of(plain)},
            {"matrix", table_of(reference_to("plain-values"))}};
}

Json value_schema(const Key& key, const std::string& table) {
    // Draft 7 ignores a description that stands beside a reference.
    const auto like = [](const std::string& name) {
        return Json{{"allOf", Json::array({reference_to(name)})}};
    };
    switch (key.option.type) {
        case ValueType::text:
        case ValueType::pattern: return like("text");
        case ValueType::texts: return like("texts");
        case ValueType::choice: return {{"enum", key.option.choices()}};
        case ValueType::share: return like("share");
        case ValueType::duration: return like("duration");
        case ValueType::size: return like("size");
        case ValueType::count: return like("count");
        case ValueType::plain: return {{"type", Json::array({"string", "integer"})}};
        case ValueType::plains:
        case ValueType::cpus: return like("plain-values");
        case ValueType::flag: return {{"type", "boolean"}};
        case ValueType::variables: return like("variables");
        case ValueType::matrix: return like("matrix");
        case ValueType::tables: return {{"type", "array"}, {"items", reference_to(key.name)}};
        case ValueType::table: break;
    }
    const std::string inner = table_under(table, key);
    if (inner == "executor")
        return {{"anyOf", {{{"enum", Json::array({"slurm", "local"})}}, reference_to(inner)}}};
    return inner == "build" ? Json{{"anyOf", {reference_to("texts"), reference_to("build")}}} : like(inner);
}

Json table_schema(const std::string& table) {
    Json schema{{"type", "object"}, {"additionalProperties", false}};
    if (table == "thresholds") schema["required"] = Json::array({"threshold"});
    if (table == "waive") schema["required"] = Json::array({"reason"});
    for (const Key& key : keys_in(table)) {
        std::string description(key.option.help);
        std::ranges::replace(description, '\n', ' ');
        Json& property = schema["properties"][key.name] = {{"description", description}};
        property.update(value_schema(key, table));
    }
    return schema;
}

}  // namespace

std::string config_schema() {
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "regress.toml"}};
    schema.update(table_schema(""));
    schema["definitions"] = kinds_of_value();
    for (const std::string& table : table_names()) {
        if (!table.empty()) schema["definitions"][table] = table_schema(table);
    }
    return to_text(schema);
}

}  // namespace regress
