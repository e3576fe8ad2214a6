#include "formats/json_document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/json_tape.hpp"
#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

using Type = JsonTape::Type;

[[noreturn]] void reject_syntax(const JsonTape& tape, const JsonTape::Outcome& outcome) {
    throw FileError("{}: not valid JSON ({}); {}", tape.place_of(std::max<std::size_t>(outcome.end, 1) - 1),
                    outcome.error, tape.advice);
}

std::string on_one_line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Setting up the library's writer costs far more than these need.
void append_text(const std::string& plain, std::string& text) {
    const auto needs_no_escape = [](char letter) {
        return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    };
    if (std::ranges::all_of(plain, needs_no_escape)) {
        text.append(1, '"').append(plain).push_back('"');
    } else {
        text += on_one_line(plain);
    }
}

// With a space after each comma. That is far quicker than writing the items one by one.
void append_flat_list(std::string_view list, std::string& text) {
    std::size_t written = 0;
    bool is_quoted = false;
    for (std::size_t at = 0; at < list.size(); ++at) {
        if (list[at] == '\\') {
            ++at;
        } else if (list[at] == '"') {
            is_quoted = !is_quoted;
        } else if (list[at] == ',' && !is_quoted) {
            text.append(list.substr(written, at + 1 - written)).push_back(' ');
            written = at + 1;
        }
    }
    text.append(list.substr(written));
}

void append_indented(const Json& json, const std::string& margin, std::string& text) {
    if (json.is_string()) {
        append_text(json.get_ref<const std::string&>(), text);
    } else if (json.is_null()) {
        text += "null";
    } else if (!json.is_structured() || json.empty()) {
        text += on_one_line(json);
    } else if (json.is_array() && std::ranges::all_of(json, &Json::is_primitive)) {
        append_flat_list(on_one_line(json), text);
    } else {
        const std::string inner = margin + "  ";
        char before = json.is_array() ? '[' : '{';
        for (const auto& entry : json.items()) {
            text.append(1, std::exchange(before, ',')).append("\n").append(inner);
            if (json.is_object()) {
                append_text(entry.key(), text);
                text += ": ";
            }
            append_indented(entry.value(), inner, text);
        }
        text.append("\n").append(margin).push_back(json.is_array() ? ']' : '}');
    }
}

}  // namespace

JsonValue JsonValue::parse(std::string text, const std::string& file, std::string advice) {
    const auto tape = std::make_shared<JsonTape>(decode_text(std::move(text), file), file, std::move(advice));
    if (const JsonTape::Outcome outcome = tape->read(0, true); !outcome.error.empty())
        reject_syntax(*tape, outcome);
    return {tape, 0};
}

std::vector<JsonValue> JsonValue::find_all(std::string_view text, const std::string& file,
                                           const std::string& advice) {
    // At the start of a line, or wherever the brace ends one.
    static const Regex opening(R"(^[ \t]*(\{\s*"|\[\s*(?:\{|\[\s*\[))|(\{\n\s*"))");
    std::shared_ptr<JsonTape> tape;
    std::vector<JsonValue> found;
    std::size_t from = 0;
    for (Regex::Groups match = opening.find(text); !match.empty(); match = opening.find(text, from)) {
        if (!tape) tape = std::make_shared<JsonTape>(std::string(text), file, advice);
        const std::size_t start = start_of(match[match[1].empty() ? 2 : 1], text);
        const auto root = static_cast<std::uint32_t>(tape->values.size());
        const JsonTape::Outcome outcome = tape->read(start, false);
        from = std::max(outcome.end, start + 1);
        if (outcome.error.empty()) {
            found.push_back({tape, root});
            continue;
        }
        // A log has other things in braces, but those that name benchmarks or start the file were meant.
        const std::string_view read = text.substr(start, from - start);
        const bool was_meant =
            start == text.find_first_not_of(" \t\n") || read.find("\"benchmark") != std::string_view::npos ||
            read.find("\"results\"") != std::string_view::npos || std::ranges::count(read, '\n') > 3;
        if (was_meant) reject_syntax(*tape, outcome);
    }
    return found;
}

bool JsonValue::is_object() const {
    return tape_->values[index_].type == Type::object;
}

bool JsonValue::is_list() const {
    return tape_->values[index_].type == Type::list;
}

bool JsonValue::is_number() const {
    return tape_->values[index_].type == Type::number || tape_->values[index_].type == Type::whole;
}

bool JsonValue::is_text() const {
    return tape_->values[index_].type == Type::text;
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
    if (!is_object()) reject("an object");
    const auto& values = tape_->values;
    for (std::uint32_t at = index_ + 1, end = values[index_].end; at < end;) {
        const JsonTape::Value& value = values[at];
        if (value.key.size == key.size() && tape_->string_at(value.key) == key && value.type != Type::null)
            return JsonValue(tape_, at);
        at = value.end;
    }
    return std::nullopt;
}

JsonValue JsonValue::at(std::string_view key) const {
    if (auto found = find(key)) return *found;
    throw FileError("{}: {}.{} is missing; {}", place(), path(), key, tape_->advice);
}

bool JsonValue::is_list_of(std::string_view member) const {
    return is_list() && index_ + 1 < tape_->values[index_].end && JsonValue(tape_, index_ + 1).has(member);
}

std::vector<JsonValue> JsonValue::children() const {
    const auto& values = tape_->values;
    const std::uint32_t end = values[index_].end;
    std::size_t count = 0;
    for (std::uint32_t at = index_ + 1; at < end; at = values[at].end) ++count;
    std::vector<JsonValue> all;
    all.reserve(count);
    for (std::uint32_t at = index_ + 1; at < end; at = values[at].end) all.push_back({tape_, at});
    return all;
}

std::vector<JsonValue> JsonValue::items() const {
    if (!is_list()) reject("a list");
    return children();
}

std::vector<JsonValue> JsonValue::members() const {
    if (!is_object()) reject("an object");
    return children();
}

std::vector<JsonValue> JsonValue::items_at(std::string_view key) const {
    const auto found = find(key);
    return found ? found->items() : std::vector<JsonValue>();
}

std::vector<JsonValue> JsonValue::members_at(std::string_view key) const {
    const auto found = find(key);
    return found ? found->members() : std::vector<JsonValue>();
}

std::map<std::string, std::string> JsonValue::texts_at(std::string_view key) const {
    std::map<std::string, std::string> texts;
    for (const JsonValue& member : members_at(key)) texts.emplace(member.key(), member.plain_text());
    return texts;
}

std::string_view JsonValue::key() const {
    return tape_->string_at(tape_->values[index_].key);
}

std::string JsonValue::text() const {
    if (!is_text()) reject("text");
    return plain_text();
}

double JsonValue::measurement() const {
    const JsonTape::Value& value = tape_->values[index_];
    if (value.type == Type::whole) return static_cast<double>(value.bits);
    if (value.type == Type::number) return std::bit_cast<double>(value.bits);
    if (value.type == Type::null) return std::nan("");
    const auto written = is_text() ? parse_written_number(trim(plain_text())) : std::nullopt;
    if (!written) reject("a number");
    return *written;
}

double JsonValue::number() const {
    if (!is_number() || !std::isfinite(measurement())) reject("a number");
    return measurement();
}

std::uint64_t JsonValue::count() const {
    if (tape_->values[index_].type != Type::whole) reject("a whole number");
    return tape_->values[index_].bits;
}

std::string JsonValue::plain_text() const {
    const JsonTape::Value& value = tape_->values[index_];
    switch (value.type) {
        case Type::null: return "null";
        case Type::no: return "false";
        case Type::yes: return "true";
        case Type::whole: return std::to_string(value.bits);
        case Type::number: return fmt::format("{}", std::bit_cast<double>(value.bits));
        case Type::text: return std::string(tape_->string_at(std::bit_cast<JsonTape::Span>(value.bits)));
        case Type::list: return "a list";
        case Type::object: break;
    }
    return "an object";
}

std::string JsonValue::text_at(std::string_view key) const {
    const auto found = is_object() ? find(key) : std::nullopt;
    return found && !found->is_list() && !found->is_object() ? found->plain_text() : "";
}

std::string JsonValue::path() const {
    const auto& values = tape_->values;
    std::string path;
    bool in_list = false;
    for (std::uint32_t at = 0, first = 0, place = 0;;) {
        if (values[at].end <= index_) {
            at = values[at].end;
            ++place;
            continue;
        }
        if (first > 0)
            path +=
                in_list ? fmt::format("[{}]", place) : fmt::format(".{}", tape_->string_at(values[at].key));
        if (at == index_) return path;
        in_list = values[at].type == Type::list;
        first = ++at;
        place = 0;
    }
}

void JsonValue::reject(std::string_view expected) const {
    const std::string where = path();
    const std::string value = shorten(printable(plain_text()), 40);
    throw FileError("{}: {} is {}, not {}; {}", place(), where.empty() ? "the content" : where,
                    is_text() ? '"' + value + '"' : value, expected, tape_->advice);
}

std::string JsonValue::place() const {
    return tape_->place_of(tape_->values[index_].offset);
}

std::size_t JsonValue::offset() const {
    return tape_->values[index_].offset;
}

std::string to_text(const Json& json) {
    std::string text;
    append_indented(json, "", text);
    text += '\n';
    return text;
}

}  // namespace regress::formats
