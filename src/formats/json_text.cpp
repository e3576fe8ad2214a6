#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/json_document.hpp"

namespace regress::formats {
namespace {

std::string on_one_line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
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
    if (!json.is_structured() || json.empty()) {
        text += on_one_line(json);
    } else if (json.is_array() && std::ranges::all_of(json, &Json::is_primitive)) {
        append_flat_list(on_one_line(json), text);
    } else {
        const std::string inner = margin + "  ";
        char before = json.is_array() ? '[' : '{';
        for (const auto& entry : json.items()) {
            text.append(1, std::exchange(before, ',')).append("\n").append(inner);
            if (json.is_object()) text.append(on_one_line(entry.key())).append(": ");
            append_indented(entry.value(), inner, text);
        }
        text.append("\n").append(margin).push_back(json.is_array() ? ']' : '}');
    }
}

}  // namespace

std::string to_text(const Json& json) {
    std::string text;
    append_indented(json, "", text);
    text += '\n';
    return text;
}

}  // namespace regress::formats
