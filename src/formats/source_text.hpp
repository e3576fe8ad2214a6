#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace regress::formats {

inline constexpr std::size_t most_input_bytes = 1'000'000'000;

// A harness's output as it wrote it: unpacked, in UTF-8 with plain line ends, and without a terminal's
// colours. Its lines keep their numbers.
class SourceText {
public:
    SourceText(std::string bytes, std::string file);

    [[nodiscard]] std::string_view text() const { return text_; }
    [[nodiscard]] const std::string& file() const { return file_; }

    // Takes away what a CI service puts before each line. In a table, that would be data.
    void strip_log_prefixes();

    // "file:line".
    [[nodiscard]] std::string place_of(std::string_view part) const;

    // `part` lies within the text. Both throw a FileError that names its line.
    [[noreturn]] void reject(std::string_view part, std::string_view problem) const;
    [[nodiscard]] double number(std::string_view part) const;

    // Rejects the line that holds `part` as cut short or damaged.
    [[noreturn]] void reject_line(std::string_view part) const;

    // The last line, if the text stops within it.
    [[nodiscard]] std::string_view unfinished_line() const;

private:
    std::string text_;
    std::string file_;
};

bool has_log_prefix(std::string_view line);

inline constexpr const char* advice_on_results = "check that the file is whole, or make it again";

}  // namespace regress::formats
