// nanobench's JSON, and the Markdown tables that it prints. Times are for one unit of a batch.
#include <algorithm>

#include "formats/csv_table.hpp"
#include "formats/readers.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

std::vector<std::string_view> cells_between_bars(std::string_view line, std::size_t most) {
    std::string_view rest = line.substr(line.find('|') + 1);
    CsvRow row;
    take_row(rest, '|', row, false);
    // The last is the name, which may hold bars itself.
    row.resize(std::min(row.size(), most));
    row.back().written = line.substr(start_of(row.back().written, line));
    return transformed(row, [](const CsvCell& cell) { return trim(cell.written); });
}

class NanobenchTable {
public:
    NanobenchTable(std::string_view line, const SourceText& source)
        : source_(&source), titles_(cells_between_bars(line, line.size())) {
        if (titles_.back().empty()) titles_.pop_back();
        error_ = std::ranges::find(titles_, "err%") - titles_.begin();
    }

    void add_row(std::string_view line, SuiteResults& suite) const {
        static const Regex quoted_name(R"(`(.*?)`(?: \(.*\))?[ |]*\z)");
        const std::vector<std::string_view> cells = cells_between_bars(line, titles_.size());
        const Regex::Groups name = quoted_name.find(cells.back());
        if (cells.size() < titles_.size() || name.empty() || error_ < 2 || error_ >= cells.size())
            source_->reject_line(line);
        // The time and the rate stand before the error, and parameters before them.
        const std::size_t time = error_ - 2;
        Identity identity{std::string(name[1]), std::string(titles_.back())};
        for (std::size_t at = 0; at < time; ++at) {
            if (titles_[at] != "relative" && !titles_[at].ends_with("CI"))
                identity.params[std::string(titles_[at])] = cells[at];
        }
        Reported& benchmark = suite.another(identity);
        if (cells[time] == "-") {
            benchmark.error = "it could not be timed";
            return;
        }
        benchmark.add("wall", source_->number(cells[time]), titles_[time].substr(0, titles_[time].find('/')));
        benchmark.state_error("wall",
                              source_->number(cells[error_].substr(0, cells[error_].find('%'))) / 100);
        for (std::size_t at = error_; at + 1 < cells.size(); ++at) {
            const auto count = parse_written_number(cells[at]);
            if (count && titles_[at].starts_with("ins/")) benchmark.add("instructions", *count, "");
            if (count && titles_[at].starts_with("cyc/")) benchmark.add("cycles", *count, "");
        }
    }

private:
    const SourceText* source_;
    std::vector<std::string_view> titles_;
    std::size_t error_ = 0;
};

}  // namespace

void read_nanobench_json(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : records_with(json, "results", "median(elapsed)")) {
        Identity identity{record.at("name").text(), record.text_at("title")};
        if (record.has("complexityN") && record.at("complexityN").number() > 0)
            identity.params["complexityN"] = record.text_at("complexityN");
        Reported& benchmark = suite.another(identity);
        const double batch = record.has("batch") ? record.at("batch").number() : 1;
        for (const JsonValue& epoch : record.items_at("measurements"))
            benchmark.add("wall", epoch.at("elapsed").measurement() / batch, "s");
        if (benchmark.columns.empty())
            benchmark.add("wall", record.at("median(elapsed)").measurement() / batch, "s");
        // Without hardware counters they are zero.
        for (const auto& [key, metric] :
             {std::pair("median(instructions)", "instructions"), {"median(cpucycles)", "cycles"}}) {
            if (record.has(key) && record.at(key).measurement() > 0)
                benchmark.add(metric, record.at(key).measurement() / batch, "");
        }
    }
}

void read_nanobench_table(const SourceText& source, SuiteResults& suite) {
    static const Regex table_line(R"(^[ \t]*\|[^\n]*)");
    static const Regex titles(R"(/s *\| *err% *\|)");
    if (source.text().find("err%") == std::string_view::npos) return;
    std::optional<NanobenchTable> table;
    for (const Regex::Groups& found : table_line.find_all(source.text())) {
        const std::string_view line = found[0];
        const bool is_rule = line.find_first_not_of("|-: \t") == std::string_view::npos;
        const bool starts_a_table =
            !is_rule &&
            source.text().substr(end_of(line, source.text()), 40).find("---") != std::string_view::npos;
        if (titles.is_in(line)) {
            table.emplace(line, source);
        } else if (starts_a_table && line.find('`') == std::string_view::npos) {
            table.reset();  // such as the one of complexities
        } else if (table && !is_rule) {
            table->add_row(line, suite);
        }
    }
}

}  // namespace regress::formats
