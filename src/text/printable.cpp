#include "text/printable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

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
    return code < lowest_for_length.at(length) || code > 0x10FFFF || surrogate || reorders_text ? 0 : length;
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

std::size_t length_of(std::string_view text) {
    return text.size() - std::ranges::count_if(text, continues_character);
}

std::string shorten(std::string_view text, std::size_t width) {
    if (length_of(text) <= width) return std::string(text);
    std::size_t end = 0;
    for (std::size_t kept = 1; kept < width; ++kept) {
        ++end;
        while (continues_character(text[end])) ++end;
    }
    return fmt::format("{}…", text.substr(0, end));
}

}  // namespace regress
