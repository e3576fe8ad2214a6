// Members of our own JSON that may be absent.
#pragma once

#include <fmt/core.h>

#include "formats/json_document.hpp"
#include "results/row.hpp"
#include "util/ranges.hpp"

namespace regress::formats {

inline std::optional<double> number_at(const JsonValue& json, std::string_view key) {
    const auto found = json.find(key);
    return found ? std::optional(found->number()) : std::nullopt;
}

inline std::uint64_t count_at(const JsonValue& json, std::string_view key) {
    const auto found = json.find(key);
    return found ? found->count() : 0;
}

inline bool flag_at(const JsonValue& json, std::string_view key) {
    return json.text_at(key) == "true";
}

inline std::vector<std::string> list_at(const JsonValue& json, std::string_view key) {
    return transformed(json.items_at(key), &JsonValue::text);
}

template <typename Read>
auto each_at(const JsonValue& json, std::string_view key, Read read) {
    return transformed(json.items_at(key), read);
}

// The value of the enumeration, up to `last`, that has this name.
template <typename Enum>
std::optional<Enum> named_at(const JsonValue& json, std::string_view key, Enum last) {
    const auto found = json.find(key);
    if (!found) return std::nullopt;
    for (int number = 0; number <= static_cast<int>(last); ++number) {
        if (found->text() == name_of(static_cast<Enum>(number))) return static_cast<Enum>(number);
    }
    found->reject(fmt::format("a word such as \"{}\"", name_of(Enum())));
}

inline std::optional<Interval> read_interval(const JsonValue& json) {
    if (!json.has("interval")) return std::nullopt;
    const std::vector<JsonValue> ends = json.at("interval").items();
    if (ends.size() != 2) json.at("interval").reject("a list of two numbers");
    return Interval{ends[0].number(), ends[1].number()};
}

}  // namespace regress::formats
