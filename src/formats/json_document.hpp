// JSON from a user's file. Whatever is wrong with it becomes a FileError.
#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace regress {

using Json = nlohmann::ordered_json;

// Indented, with each list of plain values on one line. Broken UTF-8 is replaced.
std::string to_text(const Json& json);

// A value within a document, which it keeps alive.
class JsonValue {
public:
    // `advice` ends every error, and says what to do next.
    static JsonValue parse(std::string text, std::string file, std::string advice);

    [[nodiscard]] JsonValue at(const std::string& key) const;
    [[nodiscard]] std::optional<JsonValue> find(const std::string& key) const;
    [[nodiscard]] std::vector<JsonValue> items() const;
    [[nodiscard]] std::vector<std::pair<std::string, JsonValue>> members() const;

    [[nodiscard]] std::string text() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] std::uint64_t count() const;

    // Throws "file:line: path is <value>, not <expected>; advice".
    [[noreturn]] void reject(std::string_view expected) const;

    // "file:line".
    [[nodiscard]] std::string place() const;

private:
    struct Document;

    JsonValue(std::shared_ptr<const Document> document, const Json* value, std::string path)
        : document_(std::move(document)), value_(value), path_(std::move(path)) {}

    std::shared_ptr<const Document> document_;
    const Json* value_;
    std::string path_;  // such as .results[2].name
};

}  // namespace regress
