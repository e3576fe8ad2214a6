#include "formats/row_status.hpp"

#include <algorithm>

#include "formats/table_model.hpp"

namespace regress::formats {

std::optional<StatusColumn> StatusColumn::at(std::size_t place, const CsvRow& titles,
                                             std::span<const CsvRow> rows) {
    static const Regex status(
        R"(\A(?:(?:\w+_)?status(?:_code)?|outcome|(?:exit|return|response|http)_?code|rc)\z)");
    static const Regex success(
        R"(\A(?:is_)?(?:ok|success(?:ful)?|succeeded|pass(?:ed)?|correct|valid|verified)\z)");
    static const Regex fault(R"(\A(?:err(?:ors?)?|exception|fail(?:ed|ure)?)(?:_(?:message|msg|reason))?\z)");
    static const Regex mishap(R"(\A(?:is_)?(?:oom|crashed|timed_out)\z)");
    const std::string title = snake_title(titles[place].text);
    const bool has_numbers = holds_numbers(rows, place);
    const auto is_a_count = [&](const CsvRow& row) {
        return place < row.size() && is_amount(row[place]) && row[place].text != "0" &&
               row[place].text != "1";
    };
    if (status.is_in(title) || (title == "result" && !has_numbers))
        return StatusColumn(place, Kind::word_or_code);
    if (success.is_in(title) && std::ranges::none_of(rows, is_a_count))
        return StatusColumn(place, Kind::success);
    const auto is_a_number = [&](const CsvRow& row) { return place < row.size() && is_amount(row[place]); };
    if (mishap.is_in(title) || (fault.is_in(title) && std::ranges::none_of(rows, is_a_number)))
        return StatusColumn(place, Kind::fault);
    return std::nullopt;
}

Status StatusColumn::of(const CsvRow& row) const {
    static const Regex good(
        R"((?i)\A(?:(✓)|(✔)|(✅))|\A(?:ok(?:ay)?|pass(?:ed)?|success(?:ful)?|succeeded|true|y(?:es)?|done|completed?|finished)\z)");
    static const Regex good_code(R"(\A(?:0|[23]\d\d)(?:[.,]0+)?\z)");
    static const Regex one(R"(\A1(?:[.,]0+)?\z)");
    static const Regex nothing(R"((?i)\A(?:false|no?|0(?:[.,]0+)?|nan)\z)");
    static const Regex skipped(R"((?i)\A(?:skip(?:ped)?|ignored|disabled)\z)");
    static const Regex bad(
        R"((?i)\A(?:-?\d+|false|no|dnf)\z|(✗)|(✘)|(❌)|fail|(?:\A|[^a-z])(?:err|oom)|error|exception|crash|timed?[-_ ]?out|kill|abort|segfault|out of memory)");
    const std::string& text = text_in(row, place_);
    if (text.empty() || is_no_value(text)) return Status::succeeded;
    if (kind_ == Kind::fault) return nothing.is_in(text) ? Status::succeeded : Status::failed;
    if (good.is_in(text) || (kind_ == Kind::success ? one : good_code).is_in(text)) return Status::succeeded;
    if (skipped.is_in(text)) return Status::skipped;
    return kind_ == Kind::success || bad.is_in(text) ? Status::failed : Status::unclear;
}

}  // namespace regress::formats
