// Parsed JSON as one flat list. A tree of values is several times slower to make, and keeps no positions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regress::formats {

struct JsonTape {
    static constexpr std::size_t deepest_nesting = 200;

    enum class Type : std::uint8_t { null, no, yes, whole, number, text, list, object };

    struct Span {
        std::uint32_t start = 0;
        std::uint32_t size = 0;
    };

    // A container's values follow it.
    struct Value {
        Span key;
        std::uint64_t bits = 0;    // a whole number, a double or the Span of a text
        std::uint32_t end = 0;     // the place of the first value that is not inside this one
        std::uint32_t offset = 0;  // in the source
        Type type = Type::null;
    };

    struct Outcome {
        std::size_t end;    // how far the source was read
        std::string error;  // empty if a whole value was added
    };

    JsonTape(std::string text, std::string file_name, std::string next_step);

    // Adds the value that starts at `from`. With `alone`, nothing may follow it.
    Outcome read(std::size_t from, bool alone);

    [[nodiscard]] std::string_view string_at(Span span) const {
        return std::string_view(strings).substr(span.start, span.size);
    }
    [[nodiscard]] std::string place_of(std::size_t offset) const;

    std::string source;
    std::string file;
    std::string advice;
    std::deque<Value> values;
    std::string strings;
    // Where a NaN or an infinity ended, which now reads 0. Absent until they have been looked for.
    std::optional<std::vector<std::size_t>> non_numbers;
};

}  // namespace regress::formats
