#include <nlohmann/json.hpp>

#include "formats/json_fields.hpp"
#include "formats/own_json.hpp"
#include "util/ranges.hpp"

namespace regress::formats {
namespace {

Json function_json(const FunctionChange& function) {
    const auto& interval = function.interval;
    const auto callee_json = [](const Callee& callee) {
        return Json{{"name", callee.name}, {"change", callee.change}};
    };
    return {{"name", function.name},
            {"file", function.file.empty() ? Json() : Json(function.file)},
            {"line", function.line == 0 ? Json() : Json(function.line)},
            {"a", function.a},
            {"b", function.b},
            {"change", function.change()},
            {"interval", interval ? Json{interval->low, interval->high} : Json()},
            {"share", function.share},
            {"verdict", name_of(function.verdict)},
            {"via", transformed(function.via, callee_json)},
            {"includes", function.includes},
            {"edited", function.is_edited},
            {"waiting", function.is_waiting}};
}

FunctionChange read_function(const JsonValue& json) {
    const auto read_callee = [](const JsonValue& each) {
        return Callee{each.at("name").text(), each.at("change").number()};
    };
    return {json.at("name").text(),
            json.text_at("file"),
            count_at(json, "line"),
            json.at("a").number(),
            json.at("b").number(),
            read_interval(json),
            number_at(json, "share").value_or(0),
            named_at(json, "verdict", FunctionVerdict::inconclusive).value_or(FunctionVerdict::inconclusive),
            each_at(json, "via", read_callee),
            list_at(json, "includes"),
            flag_at(json, "edited"),
            flag_at(json, "waiting")};
}

}  // namespace

Json to_json(const std::vector<Hunk>& hunks) {
    return transformed(hunks, [](const Hunk& hunk) {
        return Json{
            {"file", hunk.file}, {"line", hunk.line}, {"patch", hunk.patch}, {"blamed", hunk.is_blamed}};
    });
}

Json to_json(const Explanation& explanation) {
    const auto stack_json = [](const StackChange& stack) {
        return Json{{"frames", stack.frames}, {"a", stack.a}, {"b", stack.b}};
    };
    return {{"method", explanation.method},
            {"unit", explanation.unit},
            {"per", explanation.is_per_operation ? "operation" : "run"},
            {"profiles", explanation.profiles},
            {"explained", explanation.explained},
            {"functions", transformed(explanation.functions, function_json)},
            {"stacks", transformed(explanation.stacks, stack_json)},
            {"diff", to_json(explanation.diff)}};
}

std::vector<Hunk> read_hunks(const JsonValue& json, std::string_view key) {
    return each_at(json, key, [](const JsonValue& each) {
        return Hunk{each.at("file").text(), count_at(each, "line"), each.text_at("patch"),
                    flag_at(each, "blamed")};
    });
}

Explanation read_explanation(const JsonValue& json) {
    const auto read_stack = [](const JsonValue& each) {
        return StackChange{list_at(each, "frames"), each.at("a").number(), each.at("b").number()};
    };
    return {json.text_at("method"),
            json.has("unit") ? json.text_at("unit") : "s",
            json.text_at("per") == "operation",
            count_at(json, "profiles"),
            number_at(json, "explained").value_or(0),
            each_at(json, "functions", read_function),
            each_at(json, "stacks", read_stack),
            read_hunks(json, "diff")};
}

}  // namespace regress::formats
