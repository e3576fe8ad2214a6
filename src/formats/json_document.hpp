// JSON from a user's file. Whatever is wrong with it becomes a FileError.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regress::formats {

using Json = nlohmann::ordered_json;

// Indented, with each list of plain values on one line. Broken UTF-8 is replaced.
std::string to_text(const Json& json);

struct JsonTape;

// A value within a document, which it keeps alive. A bare NaN, inf or Infinity is taken as a number.
class JsonValue {
public:
    // `advice` ends every error, and says what to do next.
    static JsonValue parse(std::string text, const std::string& file, std::string advice);

    // Each object, or list of objects, that the text holds among other lines.
    static std::vector<JsonValue> find_all(std::string_view text, const std::string& file,
                                           const std::string& advice);

    [[nodiscard]] bool is_object() const;
    [[nodiscard]] bool is_list() const;
    [[nodiscard]] bool is_number() const;
    [[nodiscard]] bool is_text() const;

    // A member that is null counts as absent.
    [[nodiscard]] JsonValue at(std::string_view key) const;
    [[nodiscard]] std::optional<JsonValue> find(std::string_view key) const;
    [[nodiscard]] bool has(std::string_view key) const { return is_object() && find(key); }

    // Whether it is a list whose first item has that member.
    [[nodiscard]] bool is_list_of(std::string_view member) const;

    [[nodiscard]] std::vector<JsonValue> items() const;
    [[nodiscard]] std::vector<JsonValue> members() const;

    // The same of a member. None if it is absent.
    [[nodiscard]] std::vector<JsonValue> items_at(std::string_view key) const;
    [[nodiscard]] std::vector<JsonValue> members_at(std::string_view key) const;
    [[nodiscard]] std::map<std::string, std::string> texts_at(std::string_view key) const;

    // A member's name.
    [[nodiscard]] std::string_view key() const;

    [[nodiscard]] std::string text() const;
    [[nodiscard]] double number() const;  // finite
    [[nodiscard]] std::uint64_t count() const;

    // Any number, also as text. Null is NaN.
    [[nodiscard]] double measurement() const;

    // Any plain member as text, or nothing.
    [[nodiscard]] std::string text_at(std::string_view key) const;

    // Throws "file:line: path is <value>, not <expected>; advice".
    [[noreturn]] void reject(std::string_view expected) const;

    // "file:line".
    [[nodiscard]] std::string place() const;
    // Of a byte of it, in the text that it was found in.
    [[nodiscard]] std::size_t offset() const;

private:
    JsonValue(std::shared_ptr<const JsonTape> tape, std::uint32_t index)
        : tape_(std::move(tape)), index_(index) {}

    [[nodiscard]] std::vector<JsonValue> children() const;
    [[nodiscard]] std::string plain_text() const;
    [[nodiscard]] std::string path() const;

    std::shared_ptr<const JsonTape> tape_;
    std::uint32_t index_;
};

}  // namespace regress::formats
