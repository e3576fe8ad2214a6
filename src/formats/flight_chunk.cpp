#include "formats/flight_chunk.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <stdexcept>
#include <utility>

namespace regress::formats {
namespace {

constexpr int deepest_nesting = 12;

void require_intact(bool holds) {
    if (!holds) throw std::out_of_range("damaged");
}

}  // namespace

class FlightChunk::Cursor {
public:
    explicit Cursor(std::string_view bytes) : rest_(bytes) {}

    [[nodiscard]] std::string_view rest() const { return rest_; }

    std::string_view take(std::uint64_t size) {
        require_intact(size <= rest_.size());
        return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }

    std::uint64_t big_endian() {
        return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(take(8).data()));
    }

    // Seven bits a byte, and all eight of a ninth.
    std::uint64_t number() {
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift += 7) {
            const std::uint64_t byte = static_cast<unsigned char>(take(1).front());
            if (shift == 56 || byte < 0x80) return value | byte << shift;
            value |= (byte & 0x7fU) << shift;
        }
    }

    // Of things that take a byte or more each.
    std::uint64_t count() {
        const std::uint64_t value = number();
        require_intact(value <= rest_.size());
        return value;
    }

    Value string(std::uint64_t type) {
        enum Encoding : std::uint8_t { constant = 2, utf8, characters, latin1 };
        const auto encoding = static_cast<unsigned char>(take(1).front());
        if (encoding == constant) return {type, number(), true};
        if (encoding == utf8) return {.text = std::string(take(number()))};
        std::u16string units(encoding == characters || encoding == latin1 ? count() : 0, 0);
        for (char16_t& unit : units)
            unit = static_cast<char16_t>(encoding == latin1 ? static_cast<unsigned char>(take(1).front())
                                                            : number());
        return {.text = boost::locale::conv::utf_to_utf<char>(units)};
    }

private:
    std::string_view rest_;
};

FlightChunk::FlightChunk(std::string_view bytes) {
    constexpr std::size_t header_bytes = 68;
    constexpr std::uint64_t checkpoint = 1;
    Cursor header(bytes.substr(8));
    bytes_ = Cursor(bytes).take(header.big_endian());
    header.big_endian();
    Cursor metadata(bytes_.substr(header.big_endian()));
    const auto start = static_cast<double>(header.big_endian());
    header.big_endian();
    const std::uint64_t first_tick = header.big_endian();
    ticks_a_second_ = static_cast<double>(std::max<std::uint64_t>(header.big_endian(), 1));
    origin_ = start / 1e9 - seconds_in(first_tick);

    for (int field = 0; field < 5; ++field) metadata.number();  // its size, type, start, duration and id
    std::vector<std::string> strings(metadata.count());
    for (std::string& each : strings) each = metadata.string(0).text;
    read_element(metadata, strings, nullptr, 0);

    for (Cursor all(bytes_.substr(header_bytes)); !all.rest().empty();) {
        Cursor event(all.take(Cursor(all.rest()).number()));
        event.number();
        if (const std::uint64_t type = event.number(); type == checkpoint) {
            read_constants(event);
        } else {
            events_.emplace(type, event.rest());
        }
    }
}

void FlightChunk::read_element(Cursor& cursor, const std::vector<std::string>& strings, Type* within,
                               int depth) {
    require_intact(depth < deepest_nesting);
    const std::string& kind = strings.at(cursor.number());
    std::map<std::string, std::string> attributes;
    for (std::uint64_t left = cursor.count(); left > 0; --left) {
        const std::string& key = strings.at(cursor.number());
        attributes[key] = strings.at(cursor.number());
    }
    const auto id_at = [&](const char* key) { return std::strtoull(attributes[key].c_str(), nullptr, 10); };
    if (kind == "class") within = &(types_[id_at("id")] = {attributes["name"]});
    if (kind == "field" && within != nullptr)
        within->fields.push_back({attributes["name"], id_at("class"), attributes["constantPool"] == "true",
                                  id_at("dimension") > 0});
    for (std::uint64_t left = cursor.count(); left > 0; --left)
        read_element(cursor, strings, within, depth + 1);
}

void FlightChunk::read_constants(Cursor& cursor) {
    for (int field = 0; field < 3; ++field) cursor.number();  // its start, duration and the way to the next
    cursor.take(1);
    for (std::uint64_t pools = cursor.count(); pools > 0; --pools) {
        const std::uint64_t type = cursor.number();
        for (std::uint64_t left = cursor.count(); left > 0; --left) {
            const std::uint64_t key = cursor.number();
            constants_[{type, key}] = read_value(cursor, type, 0);
        }
    }
}

FlightChunk::Value FlightChunk::read_value(Cursor& cursor, std::uint64_t type, int depth) const {
    static const std::map<std::string, std::size_t> fixed_sizes{
        {"boolean", 1}, {"byte", 1}, {"float", 4}, {"double", 8}};
    require_intact(depth < deepest_nesting);
    const Type& described = types_.at(type);
    if (described.name == "java.lang.String") return cursor.string(type);
    if (described.fields.empty()) {
        const auto fixed = fixed_sizes.find(described.name);
        return fixed != fixed_sizes.end() ? Value{.text = std::string(cursor.take(fixed->second))}
                                          : Value{type, cursor.number()};
    }
    Value value{type};
    for (const Field& each : described.fields) {
        const auto read_one = [&] {
            return each.is_constant ? Value{each.type, cursor.number(), true}
                                    : read_value(cursor, each.type, depth + 1);
        };
        Value& part = value.parts.emplace_back(each.is_array ? Value() : read_one());
        for (std::uint64_t left = each.is_array ? cursor.count() : 0; left > 0; --left)
            part.parts.push_back(read_one());
    }
    return value;
}

std::vector<FlightChunk::Value> FlightChunk::events_of(const std::string& type) const {
    const auto found = std::ranges::find(types_, type, [](const auto& each) { return each.second.name; });
    if (found == types_.end()) return {};
    std::vector<Value> values;
    for (auto [event, end] = events_.equal_range(found->first); event != end; ++event) {
        Cursor cursor(event->second);
        values.push_back(read_value(cursor, found->first, 0));
    }
    return values;
}

const FlightChunk::Value& FlightChunk::field(const Value& value, const std::string& name) const {
    static const Value absent;
    if (value.parts.empty()) return absent;
    const std::vector<Field>& fields = types_.at(value.type).fields;
    const auto found = std::ranges::find(fields, name, &Field::name);
    if (found == fields.end()) return absent;
    const Value& part = value.parts.at(found - fields.begin());
    if (!part.is_constant) return part;
    const auto constant = constants_.find({part.type, part.number});
    return constant != constants_.end() ? constant->second : absent;
}

}  // namespace regress::formats
