#include "settings/schema.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/json_document.hpp"
#include "settings/keys.hpp"

namespace regress::settings {
namespace {

formats::Json reference_to(const std::string& name) {
    return {{"$ref", "#/definitions/" + name}};
}

formats::Json one_or_a_list(const formats::Json& item) {
    return {{"anyOf", {item, {{"type", "array"}, {"items", item}}}}};
}

formats::Json table_of(const formats::Json& value) {
    return {{"type", "object"}, {"additionalProperties", value}};
}

formats::Json number_or_text(const char* pattern) {
    return {{"type", formats::Json::array({"number", "string"})}, {"minimum", 0}, {"pattern", pattern}};
}

formats::Json kinds_of_value() {
    const formats::Json plain{{"type", {"string", "number", "boolean"}}};
    const formats::Json text{{"type", "string"}, {"minLength", 1}};
    formats::Json share = number_or_text(R"(^ *([0-9.]+ *%|0|0?\.[0-9]+|[0-9.]+e-[0-9]+) *$)");
    share["exclusiveMaximum"] = 1;
    const formats::Json amount{{"type", "string"},
                               {"pattern", R"(^ *[0-9.]+ *([pnuµm]?s|sec|min|h|([kKMGT]i?)?B) *$)"}};
    return {{"text", text},
            {"texts", one_or_a_list(text)},
            {"plain-values", one_or_a_list(plain)},
            {"share", share},
            {"shares-and-amounts", one_or_a_list({{"anyOf", {reference_to("share"), amount}}})},
            {"duration", number_or_text(R"(^ *([0-9.]+ *[a-zµ]* *)+$)")},
            {"size", number_or_text(R"(^[0-9.]+ *([KMGTkmgt]([Ii]?[Bb])?|[Bb])?$)")},
            {"count", {{"type", "integer"}, {"minimum", 0}}},
            {"variables", table_of(plain)},
            {"matrix", table_of(reference_to("plain-values"))}};
}

formats::Json value_schema(const Key& key, const std::string& table) {
    // Draft 7 ignores a description that stands beside a reference.
    const auto like = [](const std::string& name) {
        return formats::Json{{"allOf", formats::Json::array({reference_to(name)})}};
    };
    switch (key.option.type) {
        case ValueType::text:
        case ValueType::pattern: return like("text");
        case ValueType::patterns:
        case ValueType::texts: return like("texts");
        case ValueType::thresholds: return like("shares-and-amounts");
        case ValueType::choice: return {{"enum", key.option.choices()}};
        case ValueType::share: return like("share");
        case ValueType::duration: return like("duration");
        case ValueType::size: return like("size");
        case ValueType::count: return like("count");
        case ValueType::plain: return {{"type", formats::Json::array({"string", "integer"})}};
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
        return {{"anyOf", {{{"enum", formats::Json::array({"slurm", "local"})}}, reference_to(inner)}}};
    return inner == "build" ? formats::Json{{"anyOf", {reference_to("texts"), reference_to("build")}}}
                            : like(inner);
}

formats::Json table_schema(const std::string& table) {
    formats::Json schema{{"type", "object"}, {"additionalProperties", false}};
    if (table == "thresholds") schema["required"] = formats::Json::array({"threshold"});
    if (table == "waive") schema["required"] = formats::Json::array({"reason"});
    for (const Key& key : keys_in(table)) {
        std::string description(key.option.help);
        std::ranges::replace(description, '\n', ' ');
        formats::Json& property = schema["properties"][key.name] = {{"description", description}};
        property.update(value_schema(key, table));
    }
    return schema;
}

}  // namespace

std::string config_schema() {
    formats::Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "regress.toml"}};
    schema.update(table_schema(""));
    schema["definitions"] = kinds_of_value();
    for (const std::string& table : table_names()) {
        if (!table.empty()) schema["definitions"][table] = table_schema(table);
    }
    return formats::to_text(schema);
}

}  // namespace regress::settings
