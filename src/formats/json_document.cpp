#include "formats/json_document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "results/errors.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

constexpr int deepest_nesting = 100;

std::string on_one_line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string indented(const Json& json, const std::string& margin) {
    if (!json.is_structured() || json.empty()) return on_one_line(json);
    const std::string inner = margin + "  ";
    std::vector<std::string> parts;
    for (const auto& entry : json.items()) {
        parts.push_back((json.is_object() ? on_one_line(entry.key()) + ": " : "") +
                        indented(entry.value(), inner));
    }
    if (json.is_array() && std::ranges::all_of(json, &Json::is_primitive))
        return fmt::format("[{}]", join(parts, ", "));
    const std::string_view ends = json.is_array() ? "[]" : "{}";
    return fmt::format("{}\n{}{}\n{}{}", ends[0], inner, join(parts, ",\n" + inner), margin, ends[1]);
}

// The line of the last thing that the parser has read. After a number it has read one character more.
std::size_t line_reached(std::string_view text, std::istringstream& stream) {
    const auto read = static_cast<std::size_t>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    return 1 + std::ranges::count(text.substr(0, std::max<std::size_t>(read, 1) - 1), '\n');
}

// The parser keeps no positions, so an error pays for a second reading.
std::size_t line_of(const std::string& text, const std::string& path) {
    struct Container {
        std::string path;
        bool is_array;
        std::size_t next_index = 0;
        std::string key;
    };
    std::vector<Container> open;
    std::istringstream stream(text);
    std::size_t line = 1;
    const auto follow = [&](int /*depth*/, Json::parse_event_t event, Json& parsed) {
        using Event = Json::parse_event_t;
        if (event == Event::key) {
            open.back().key = parsed.get<std::string>();
        } else if (event == Event::object_end || event == Event::array_end) {
            open.pop_back();
        } else {
            std::string here;
            if (!open.empty()) {
                Container& parent = open.back();
                here = parent.path +
                       (parent.is_array ? fmt::format("[{}]", parent.next_index++) : "." + parent.key);
            }
            if (here == path) line = line_reached(text, stream);
            if (event != Event::value) open.push_back({here, event == Event::array_start});
        }
        return true;
    };
    std::ignore = Json::parse(stream, follow);
    return line;
}

// The library's message, less its code and its own count of lines.
std::string reason_in(std::string_view message) {
    const std::size_t dash = message.find(" - ");
    return shorten(
        printable(message.substr(dash != std::string_view::npos ? dash + 3 : message.find("] ") + 2)), 120);
}

}  // namespace

std::string to_text(const Json& json) {
    return indented(json, "") + "\n";
}

struct JsonValue::Document {
    std::string text;
    std::string file;
    std::string advice;
    Json root;
};

JsonValue JsonValue::parse(std::string text, std::string file, std::string advice) {
    std::istringstream stream(text);
    const auto unreadable = [&](std::string_view reason) {
        return FileError(
            fmt::format("{}:{}: not valid JSON ({}); {}", file, line_reached(text, stream), reason, advice));
    };
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        throw unreadable("it is UTF-16, and must be UTF-8");
    const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
        if (depth > deepest_nesting) throw unreadable("nested too deeply");
        return true;
    };
    Json root;
    try {
        root = Json::parse(stream, limit_depth);
    } catch (const Json::exception& error) {
        throw unreadable(reason_in(error.what()));
    }
    const auto document = std::make_shared<const Document>(
        Document{std::move(text), std::move(file), std::move(advice), std::move(root)});
    return {document, &document->root, ""};
}

std::optional<JsonValue> JsonValue::find(const std::string& key) const {
    if (!value_->is_object()) reject("an object");
    const auto found = value_->find(key);
    if (found == value_->end()) return std::nullopt;
    return JsonValue(document_, &*found, fmt::format("{}.{}", path_, key));
}

JsonValue JsonValue::at(const std::string& key) const {
    if (auto found = find(key)) return *found;
    throw FileError(fmt::format("{}: {}.{} is missing; {}", place(), path_, key, document_->advice));
}

std::vector<JsonValue> JsonValue::items() const {
    if (!value_->is_array()) reject("a list");
    std::vector<JsonValue> all;
    for (const Json& item : *value_)
        all.push_back({document_, &item, fmt::format("{}[{}]", path_, all.size())});
    return all;
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::members() const {
    if (!value_->is_object()) reject("an object");
    std::vector<std::pair<std::string, JsonValue>> all;
    for (const auto& member : value_->items()) all.emplace_back(member.key(), at(member.key()));
    return all;
}

std::string JsonValue::text() const {
    if (!value_->is_string()) reject("text");
    return value_->get<std::string>();
}

double JsonValue::number() const {
    if (!value_->is_number()) reject("a number");
    return value_->get<double>();
}

std::uint64_t JsonValue::count() const {
    if (!value_->is_number_unsigned()) reject("a whole number");
    return value_->get<std::uint64_t>();
}

void JsonValue::reject(std::string_view expected) const {
    throw FileError(fmt::format("{}: {} is {}, not {}; {}", place(), path_.empty() ? "the content" : path_,
                                shorten(on_one_line(*value_), 40), expected, document_->advice));
}

std::string JsonValue::place() const {
    return fmt::format("{}:{}", document_->file, line_of(document_->text, path_));
}

}  // namespace regress
