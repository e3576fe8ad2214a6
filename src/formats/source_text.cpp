#include "formats/source_text.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "results/units.hpp"
#include "util/colours.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

const Regex& log_prefix() {
    // GitHub, with or without job and step; GitLab; Jenkins and its kin; a Docker build; ctest -V.
    static const Regex stamp(
        R"(^(?:(?:[^\t\n]*\t[^\t\n]*\t)?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?:?(?: \d\d[OE])?(?:[ \t]|$))"
        R"(|#\d+ \d+\.\d+ |\d+: ))");
    return stamp;
}

std::string gunzipped(std::string& packed, const std::string& file) {
    constexpr int with_gzip_header = 16;
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                    .avail_in = static_cast<uInt>(packed.size())};
    int status = inflateInit2(&stream, MAX_WBITS + with_gzip_header);
    std::string text;
    std::array<char, 1U << 16U> piece{};
    while (status == Z_OK && text.size() <= most_input_bytes) {
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = piece.size();
        status = inflate(&stream, Z_NO_FLUSH);
        text.append(piece.data(), piece.size() - stream.avail_out);
        // Packed files may have been joined.
        if (status == Z_STREAM_END && stream.avail_in > 0) status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    if (text.size() > most_input_bytes)
        throw UsageError("{}: unpacked, it is over the limit of 1 GB; give a smaller file", file);
    if (status != Z_STREAM_END) throw FileError("{}:1: not valid gzip; {}", file, advice_on_results);
    return text;
}

std::string cleaned(std::string text) {
    static const Regex line_end(R"(\r+\n?)");
    static const Regex byte_order_mark(R"(\xEF\xBB\xBF)");
    static const Regex hard_space(R"(\xC2\xA0)");
    const auto holds = [&](std::string_view part) { return text.find(part) != std::string::npos; };
    if (holds("\r")) line_end.replace_all(text, "\n");
    strip_colours(text);
    if (holds("\xEF\xBB\xBF")) byte_order_mark.replace_all(text, "");
    if (holds("\xC2\xA0")) hard_space.replace_all(text, " ");
    return text;
}

}  // namespace

SourceText::SourceText(std::string bytes, std::string file) : file_(std::move(file)) {
    if (bytes.starts_with("\x1f\x8b")) bytes = gunzipped(bytes, file_);
    text_ = cleaned(decode_text(std::move(bytes), file_));
}

void SourceText::strip_log_prefixes() {
    if (!text_.starts_with('{')) log_prefix().replace_all(text_, "");
}

bool has_log_prefix(std::string_view line) {
    return !log_prefix().match_start(line).empty();
}

std::string SourceText::place_of(std::string_view part) const {
    return fmt::format("{}:{}", file_, 1 + std::ranges::count(text().substr(0, start_of(part, text_)), '\n'));
}

void SourceText::reject(std::string_view part, std::string_view problem) const {
    throw FileError("{}: {}", place_of(part), problem);
}

void SourceText::reject_line(std::string_view part) const {
    const std::size_t start = start_of(part, text_);
    const std::string_view line = text().substr(text().substr(0, start).rfind('\n') + 1);
    reject(part,
           fmt::format("'{}' is cut short or damaged; {}",
                       shorten(printable(trim(line.substr(0, line.find('\n')))), 80), advice_on_results));
}

double SourceText::number(std::string_view part) const {
    const auto value = parse_written_number(part);
    if (!value)
        reject(part,
               fmt::format("'{}' is not a number; {}", shorten(printable(part), 40), advice_on_results));
    return *value;
}

std::string_view SourceText::unfinished_line() const {
    return text().substr(text().rfind('\n') + 1);
}

}  // namespace regress::formats
