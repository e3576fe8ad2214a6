#include <nlohmann/json.hpp>

#include "formats/json_fields.hpp"
#include "formats/own_json.hpp"
#include "util/ranges.hpp"

namespace regress::formats {
namespace {

Json operator_json(const OperatorChange& change) {
    const auto& parts = change.parts;
    return {{"calls", change.calls ? Json(*change.calls) : Json()},
            {"kernels_came", change.kernels_came},
            {"kernels_went", change.kernels_went},
            {"device", parts ? Json(parts->device) : Json()},
            {"launching", parts ? Json(parts->launching) : Json()},
            {"waiting", parts ? Json(parts->waiting) : Json()}};
}

std::optional<OperatorChange> read_operator(const std::optional<JsonValue>& json) {
    if (!json) return std::nullopt;
    OperatorChange change{.kernels_came = list_at(*json, "kernels_came"),
                          .kernels_went = list_at(*json, "kernels_went")};
    if (const std::vector<double> calls = each_at(*json, "calls", &JsonValue::number); calls.size() == 2)
        change.calls = {calls[0], calls[1]};
    if (json->has("device"))
        change.parts = {json->at("device").number(), json->at("launching").number(),
                        json->at("waiting").number()};
    return change;
}

Json caller_json(const Caller& caller) {
    return {
        {"name", caller.name}, {"file", caller.file}, {"line", caller.line}, {"edited", caller.is_edited}};
}

std::optional<Caller> read_caller(const std::optional<JsonValue>& json) {
    if (!json) return std::nullopt;
    return Caller{json->at("name").text(), json->text_at("file"), count_at(*json, "line"),
                  flag_at(*json, "edited")};
}

Json kernel_json(const KernelChange& kernel) {
    const auto instruction_json = [](const InstructionChange& each) {
        return Json{{"kind", each.kind}, {"opcode", each.opcode}, {"a", each.a}, {"b", each.b}};
    };
    return {{"name", kernel.name},
            {"arch", kernel.arch},
            {"a", kernel.a.empty() ? Json() : Json(kernel.a)},
            {"b", kernel.b.empty() ? Json() : Json(kernel.b)},
            {"instructions", transformed(kernel.instructions, instruction_json)}};
}

KernelChange read_kernel(const JsonValue& json) {
    const auto figures_at = [&](std::string_view side) {
        Values figures;
        for (const JsonValue& each : json.members_at(side)) figures[std::string(each.key())] = each.number();
        return figures;
    };
    const auto read_instruction = [](const JsonValue& each) {
        return InstructionChange{each.text_at("kind"), each.text_at("opcode"), count_at(each, "a"),
                                 count_at(each, "b")};
    };
    return {json.at("name").text(), json.text_at("arch"), figures_at("a"), figures_at("b"),
            each_at(json, "instructions", read_instruction)};
}

Json function_json(const FunctionChange& function) {
    const auto& interval = function.interval;
    const auto callee_json = [](const Callee& callee) {
        return Json{{"name", callee.name},
                    {"change", callee.change},
                    {"package", callee.package.empty() ? Json() : Json(callee.package)}};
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
            {"waiting", function.is_waiting},
            {"spread", function.is_spread},
            {"caller", function.caller ? caller_json(*function.caller) : Json()},
            {"operator", function.as_operator ? operator_json(*function.as_operator) : Json()}};
}

FunctionChange read_function(const JsonValue& json) {
    const auto read_callee = [](const JsonValue& each) {
        return Callee{each.at("name").text(), each.at("change").number(), each.text_at("package")};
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
            flag_at(json, "waiting"),
            flag_at(json, "spread"),
            read_caller(json.find("caller")),
            read_operator(json.find("operator"))};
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
    const auto wait_json = [](const WaitChange& wait) {
        return Json{{"name", wait.name}, {"a", wait.a}, {"b", wait.b}};
    };
    return {{"method", explanation.method},
            {"unit", explanation.unit},
            {"per", explanation.is_per_operation ? "operation" : "run"},
            {"profiles", explanation.profiles},
            {"explained", explanation.explained},
            {"functions", transformed(explanation.functions, function_json)},
            {"stacks", transformed(explanation.stacks, stack_json)},
            {"diff", to_json(explanation.diff)},
            {"waits", transformed(explanation.waits, wait_json)},
            {"kernels", transformed(explanation.kernels, kernel_json)}};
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
    const auto read_wait = [](const JsonValue& each) {
        return WaitChange{each.at("name").text(), each.at("a").number(), each.at("b").number()};
    };
    return {json.text_at("method"),
            json.has("unit") ? json.text_at("unit") : "s",
            json.text_at("per") == "operation",
            count_at(json, "profiles"),
            number_at(json, "explained").value_or(0),
            each_at(json, "functions", read_function),
            each_at(json, "stacks", read_stack),
            read_hunks(json, "diff"),
            each_at(json, "waits", read_wait),
            each_at(json, "kernels", read_kernel)};
}

}  // namespace regress::formats
