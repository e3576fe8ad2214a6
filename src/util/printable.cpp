#include "util/printable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cwchar>

namespace regress {
namespace {

bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

// The bytes in the leading character, or 0 if it is malformed or would steer a terminal.
std::size_t displayable_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
    if (length == 1 || length > 4 || length > text.size()) return 0;

    char32_t code = lead & (0x7FU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if (!continues_character(byte)) return 0;
        code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    // The two-byte range starts above the C1 controls.
    constexpr std::array<char32_t, 5> lowest_for_length{0, 0, 0xA0, 0x800, 0x10000};
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    const bool reorders_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    const bool is_barred_from_xml = code == 0xFFFE || code == 0xFFFF;
    return code < lowest_for_length.at(length) || code > 0x10FFFF || surrogate || is_barred_from_xml ||
                   reorders_text
               ? 0
               : length;
}

std::size_t bytes_of_character(std::string_view text) {
    std::size_t bytes = 1;
    while (bytes < text.size() && continues_character(text[bytes])) ++bytes;
    return bytes;
}

// The C library knows the widths, in a locale of our own so that numbers are not affected.
std::size_t columns_of_character(std::string_view text) {
    if (static_cast<unsigned char>(text.front()) < 0x80) return 1;
    static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    auto* const before = uselocale(unicode);
    wchar_t character = 0;
    std::mbstate_t state{};
    text = text.substr(0, bytes_of_character(text));
    std::mbrtowc(&character, text.data(), text.size(), &state);
    const int columns = character != 0 ? wcwidth(character) : 1;
    uselocale(before);
    return columns < 0 ? 1 : columns;
}

std::string escape_all_but(std::string_view text, std::string_view kept) {
    std::string safe;
    while (!text.empty()) {
        const std::size_t length =
            kept.find(text.front()) != std::string_view::npos ? 1 : displayable_length(text);
        if (length > 0) {
            safe += text.substr(0, length);
        } else {
            safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return safe;
}

}  // namespace

std::string printable(std::string_view text) {
    return escape_all_but(text, "");
}

std::string printable_lines(std::string_view text) {
    return escape_all_but(text, "\n\t");
}

std::size_t columns_of(std::string_view text) {
    std::size_t columns = 0;
    for (; !text.empty(); text.remove_prefix(bytes_of_character(text))) columns += columns_of_character(text);
    return columns;
}

std::size_t bytes_within(std::string_view text, std::size_t columns) {
    std::size_t end = 0;
    for (std::size_t used = 0; end < text.size(); end += bytes_of_character(text.substr(end))) {
        used += columns_of_character(text.substr(end));
        if (used > columns && end > 0) break;
    }
    return end;
}

std::string shorten(std::string_view text, std::size_t width) {
    if (columns_of(text) <= width) return std::string(text);
    return fmt::format("{}…", width > 1 ? text.substr(0, bytes_within(text, width - 1)) : "");
}

}  // namespace regress
