// One chunk of a Java Flight Recorder file, which describes its own types. OpenJDK's
// jdk.jfr.internal.consumer has the layout.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace regress::formats {

// Whatever is wrong with the bytes throws std::out_of_range.
class FlightChunk {
public:
    struct Value {
        std::uint64_t type = 0;
        std::uint64_t number = 0;  // or the key of a constant
        bool is_constant = false;
        std::string text;
        std::vector<Value> parts;  // its fields, or an array's items
    };

    // The bytes start with the chunk, and outlive this object.
    explicit FlightChunk(std::string_view bytes);

    [[nodiscard]] std::size_t size() const { return bytes_.size(); }

    [[nodiscard]] std::vector<Value> events_of(const std::string& type) const;

    // Constants are looked up. One that is absent is an empty value, and so are its fields.
    [[nodiscard]] const Value& field(const Value& value, const std::string& name) const;

    [[nodiscard]] double seconds_in(std::uint64_t ticks) const {
        return static_cast<double>(ticks) / ticks_a_second_;
    }
    [[nodiscard]] double time_at(std::uint64_t ticks) const { return origin_ + seconds_in(ticks); }

private:
    class Cursor;

    struct Field {
        std::string name;
        std::uint64_t type = 0;
        bool is_constant = false;
        bool is_array = false;
    };

    struct Type {
        std::string name;
        std::vector<Field> fields;
    };

    void read_element(Cursor& cursor, const std::vector<std::string>& strings, Type* within, int depth);
    void read_constants(Cursor& cursor);
    Value read_value(Cursor& cursor, std::uint64_t type, int depth) const;

    std::string_view bytes_;
    double ticks_a_second_ = 1;
    double origin_ = 0;  // the time of tick 0, in seconds since 1970
    std::map<std::uint64_t, Type> types_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, Value> constants_;  // by type and key
    std::multimap<std::uint64_t, std::string_view> events_;               // by type
};

}  // namespace regress::formats
