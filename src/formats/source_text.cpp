#include "formats/source_text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <memory>

#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

// As PowerShell writes what is redirected to a file.
std::string from_utf16(std::string bytes, const std::string& file) {
    const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
    std::string text(bytes.size() / 2 * 3, '\0');
    char* from = bytes.data();
    char* to = text.data();
    std::size_t left = bytes.size();
    std::size_t room = text.size();
    iconv(converter.get(), &from, &left, &to, &room);
    text.resize(text.size() - room);
    if (left > 0)
        throw FileError("{}:{}: not valid UTF-16; {}", file, 1 + std::ranges::count(text, '\n'),
                        advice_on_results);
    return text;
}

std::string replaced(std::string_view text, const Regex& pattern, std::string_view by) {
    std::string result;
    std::size_t from = 0;
    for (Regex::Groups match = pattern.find(text); !match.empty(); match = pattern.find(text, from)) {
        result.append(text.substr(from, start_of(match[0], text) - from)).append(by);
        from = end_of(match[0], text);
    }
    return result.append(text.substr(from));
}

std::string cleaned(std::string text) {
    static const Regex line_end(R"(\r+\n?)");
    static const Regex escape_code(R"(\x1b\[[0-9;?]*[A-Za-z]|\xEF\xBB\xBF)");
    static const Regex hard_space(R"(\xC2\xA0)");
    // GitHub, with or without job and step; GitLab; Jenkins and its kin; a Docker build; ctest -V.
    static const Regex stamp(
        R"(^(?:(?:[^\t\n]*\t[^\t\n]*\t)?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?:?(?: \d\d[OE])?(?:[ \t]|$))"
        R"(|#\d+ \d+\.\d+ |\d+: ))");
    const auto holds = [&](std::string_view part) { return text.find(part) != std::string::npos; };
    if (holds("\r")) text = replaced(text, line_end, "\n");
    if (holds("\x1b") || holds("\xEF\xBB\xBF")) text = replaced(text, escape_code, "");
    if (holds("\xC2\xA0")) text = replaced(text, hard_space, " ");
    return text.starts_with('{') ? std::move(text) : replaced(text, stamp, "");
}

}  // namespace

SourceText::SourceText(std::string bytes, std::string file) : file_(std::move(file)) {
    if (bytes.starts_with("\x1f\x8b"))
        throw UsageError("{}: it is compressed; unpack it, or give - and pipe it through zcat", file_);
    const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    text_ = cleaned(is_utf16 ? from_utf16(std::move(bytes), file_) : std::move(bytes));
}

void SourceText::reject(std::string_view part, std::string_view problem) const {
    throw FileError("{}:{}: {}", file_, 1 + std::ranges::count(text().substr(0, start_of(part, text_)), '\n'),
                    problem);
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

}  // namespace regress
