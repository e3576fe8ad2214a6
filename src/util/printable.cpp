#include "util/printable.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

namespace regress::inline util {
namespace {

struct Character {
    utf8proc_int32_t code;  // negative for a byte that is not valid UTF-8
    std::size_t bytes;

    [[nodiscard]] std::size_t columns() const { return code < 0x80 ? 1 : utf8proc_charwidth(code); }

    [[nodiscard]] bool is_displayable() const {
        const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
        const bool reorders_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
        const bool is_barred_from_xml = code == 0xFFFE || code == 0xFFFF;
        return !is_control && !reorders_text && !is_barred_from_xml;
    }
};

Character first_of(std::string_view text) {
    utf8proc_int32_t code = -1;
    const auto bytes =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    return bytes > 0 ? Character{code, static_cast<std::size_t>(bytes)} : Character{-1, 1};
}

std::string escape_all_but(std::string_view text, std::string_view kept) {
    std::string safe;
    while (!text.empty()) {
        const Character next = first_of(text);
        const bool stays = next.is_displayable() || kept.find(text.front()) != std::string_view::npos;
        safe += stays ? text.substr(0, next.bytes)
                      : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        text.remove_prefix(stays ? next.bytes : 1);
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
    for (; !text.empty(); text.remove_prefix(first_of(text).bytes)) columns += first_of(text).columns();
    return columns;
}

std::size_t bytes_within(std::string_view text, std::size_t columns) {
    std::size_t end = 0;
    for (std::size_t used = 0; end < text.size(); end += first_of(text.substr(end)).bytes) {
        used += first_of(text.substr(end)).columns();
        if (used > columns && end > 0) break;
    }
    return end;
}

std::string shorten(std::string_view text, std::size_t width) {
    if (columns_of(text) <= width) return std::string(text);
    return fmt::format("{}…", width > 1 ? text.substr(0, bytes_within(text, width - 1)) : "");
}

}  // namespace regress::inline util
