#include "formats/cell_spelling.hpp"

#include <fmt/core.h>

#include "formats/table_model.hpp"
#include "results/units.hpp"

namespace regress::formats {
namespace {

// A whole number, since the table may have either decimal mark.
std::string in_microseconds(double seconds) {
    return fmt::format("{:.0f}us", 1e6 * seconds);
}

void add_up_parts(std::string& text) {
    static const Regex parts(R"(\A\d+ ?(?:h|m|min)(?: ?[\d.]+ ?[a-z]+)+\z)");
    if (text.back() < 'a' || !parts.is_in(text)) return;
    if (const std::optional<double> seconds = parse_time(text)) text = in_microseconds(*seconds);
}

void drop_remark(std::string& text) {
    static const Regex remark(R"(\A([^(]+?) *\( *((?:±|\+/-)?)([^()]*\d[^()]*)\)\z)");
    if (text.back() != ')') return;
    const Regex::Groups found = remark.find(text);
    if (found.empty() || !is_amount({std::string(found[1])})) return;
    text = found[2].empty() ? std::string(found[1]) : fmt::format("{} ±{}", found[1], found[3]);
}

// 12:30 and 12:30:05 may be times of day, and 12:30.05 cannot.
void read_clock(std::string& text, bool is_a_duration) {
    static const Regex clock(R"(\A(?:(\d+):)?(\d+):([0-5]\d)(\.\d+)?\z)");
    if (text.find(':') == std::string::npos) return;
    const Regex::Groups found = clock.find(text);
    if (found.empty() || (!is_a_duration && (!found[1].empty() || found[4].empty()))) return;
    const auto part = [&](std::size_t at) { return parse_number(found[at]).value_or(0); };
    text = in_microseconds(3600 * part(1) + 60 * part(2) + part(3) + part(4));
}

}  // namespace

CellSpelling::Holds CellSpelling::holds_under(const std::string& title) {
    static const Regex duration(R"((?i)elapsed|duration|latenc|wall|took|(?:run|total|cpu|build).?time)");
    const ColumnRole role = role_by_title(title).value_or(ColumnRole::unknown);
    if (!is_value(role)) return Holds::labels;
    if (duration.is_in(title)) return Holds::durations;
    return role == ColumnRole::unknown ? Holds::anything : Holds::results;
}

CellSpelling::CellSpelling(const CsvRow& titles) {
    for (const CsvCell& title : titles) columns_.push_back(holds_under(title.text));
}

void CellSpelling::simplify(CsvRow& row) const {
    for (std::size_t at = 0; at < std::min(row.size(), columns_.size()); ++at) {
        std::string& text = row[at].text;
        if (columns_[at] == Holds::labels || text.empty() || text.front() < '0' || text.front() > '9')
            continue;
        if (columns_[at] >= Holds::results) drop_remark(text);
        add_up_parts(text);
        read_clock(text, columns_[at] == Holds::durations);
    }
}

}  // namespace regress::formats
