// Google Benchmark's JSON, CSV and console output.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv_table.hpp"
#include "formats/read_results.hpp"
#include "formats/readers.hpp"
#include "results/note_kinds.hpp"
#include "results/suite.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

struct GoogleRow {
    struct Cell {
        std::string metric;
        double value;
        std::string unit;
    };

    std::string name;       // without an aggregate's suffix, once that is known
    std::string aggregate;  // such as "mean"; empty for a repetition
    std::string label;
    std::string instance;  // tells apart benchmarks that were registered under one name, where known
    bool repeats_previous = false;
    std::vector<Cell> cells;  // none if it was skipped or failed
    std::string error;

    void add_counter(std::string_view counter, double value) {
        const std::size_t rate = counter.rfind("_per_second");
        const std::string unit =
            counter == "bytes_per_second" ? "B/s" : std::string(counter.substr(0, rate)) + "/s";
        cells.push_back({std::string(counter), value, rate != std::string_view::npos ? unit : ""});
    }
};

// An aggregate stands in only for a benchmark that has no repetitions in the file.
class GoogleRows {
public:
    explicit GoogleRows(SuiteResults& suite) : suite_(&suite) { suite.scopes_may_vary = true; }

    void add(const GoogleRow& row) {
        const bool is_aggregate = !row.aggregate.empty();
        if (row.aggregate == "stddev" && row.name == current_.name) state_deviations(row);
        if (is_aggregate && row.aggregate != "mean" && row.aggregate != "median") return;
        // A benchmark's aggregates follow its repetitions, the mean first.
        const bool is_current = row.name == current_.name && row.instance == instance_;
        const bool continues =
            is_current && (is_aggregate ? (has_repetitions_ || aggregate_taken_ == "mean") &&
                                              aggregate_taken_ != row.aggregate
                                        : row.repeats_previous);
        if (!continues) {
            current_ = {row.name, row.label};
            instance_ = row.instance;
            has_repetitions_ = false;
        }
        const bool replaces_mean = continues && aggregate_taken_ == "mean";
        aggregate_taken_ = row.aggregate;
        if (is_aggregate && has_repetitions_) {
            has_repetitions_ = row.aggregate == "mean";
            return;
        }
        has_repetitions_ = !is_aggregate;
        Reported& benchmark =
            continues || row.instance.empty() ? suite_->again(current_) : suite_->another(current_);
        for (Column& column : benchmark.columns) {
            if (replaces_mean && !column.samples.empty()) column.samples.pop_back();
        }
        if (!row.error.empty()) benchmark.error = "it failed: " + row.error;
        for (const GoogleRow::Cell& cell : row.cells) benchmark.add(cell.metric, cell.value, cell.unit);
    }

private:
    // It counts where the repetitions are not in the file. There were at least two of them.
    void state_deviations(const GoogleRow& row) {
        Reported& benchmark = suite_->again(current_);
        for (const GoogleRow::Cell& cell : row.cells) {
            const Column* column = benchmark.find(cell.metric);
            if (column == nullptr || column->samples.size() != 1) continue;
            const double deviation = cell.value * conversion(cell.unit, column->metric.unit).value_or(0);
            benchmark.state_error(cell.metric, deviation / std::numbers::sqrt2 / column->samples.front());
        }
    }

    SuiteResults* suite_;
    Identity current_;
    std::string instance_;
    bool has_repetitions_ = false;
    std::string aggregate_taken_;
};

// For formats that tell aggregates only by their names.
void add_named_rows(std::vector<GoogleRow> rows, SuiteResults& suite) {
    std::set<std::string> names;
    for (const GoogleRow& row : rows) names.insert(row.name);
    const auto is_repeated = [&](const std::string& name) {
        return names.contains(name + "_mean") && names.contains(name + "_stddev");
    };
    const GoogleRow* previous = nullptr;
    for (GoogleRow& row : rows) {
        const std::size_t mark = row.name.rfind('_');
        const std::string suffix = mark != std::string::npos ? row.name.substr(mark + 1) : "";
        const bool is_complexity = suffix == "BigO" || suffix == "RMS";
        if (is_complexity ||
            (!suffix.empty() && !is_repeated(row.name) && is_repeated(row.name.substr(0, mark)))) {
            row.aggregate = suffix;
            row.name.resize(mark);
        } else {
            row.repeats_previous = previous != nullptr && previous->aggregate.empty() &&
                                   previous->name == row.name && is_repeated(row.name);
        }
        previous = &row;
    }
    GoogleRows adder(suite);
    for (const GoogleRow& row : rows) adder.add(row);
}

// What it prints of the machine above a table.
void read_google_context(std::string_view text, SuiteResults& suite) {
    static const Regex processor(R"(Run on \((\d+) X)");
    if (const Regex::Groups found = processor.find(text); !found.empty()) suite.machine["cores"] = found[1];
}

constexpr std::array<std::string_view, 9> not_counters{"family_index", "per_family_instance_index",
                                                       "repetitions",  "repetition_index",
                                                       "threads",      "iterations",
                                                       "real_time",    "cpu_time",
                                                       "rms"};

GoogleRow google_row(const JsonValue& record) {
    const std::optional<JsonValue> run_name = record.find("run_name");
    GoogleRow row{.name = run_name ? run_name->text() : record.at("name").text(),
                  .aggregate = record.text_at("aggregate_name"),
                  .label = record.text_at("label"),
                  .instance = record.text_at("family_index") + record.text_at("per_family_instance_index")};
    const std::string repetition = record.text_at("repetition_index");
    row.repeats_previous = !repetition.empty() && repetition != "0";
    if (record.text_at("error_occurred") == "true") {
        row.error = record.has("error_message") ? record.text_at("error_message") : "no reason given";
        return row;
    }
    const bool is_unused = !row.aggregate.empty() && row.aggregate != "mean" && row.aggregate != "median" &&
                           row.aggregate != "stddev";
    if (is_unused || record.text_at("skipped") == "true" || record.has("rms") || record.has("big_o"))
        return row;

    const std::optional<JsonValue> time_unit = record.find("time_unit");
    const std::string unit = time_unit ? time_unit->text() : "ns";
    row.cells.reserve(2);
    row.cells.push_back({"wall", record.at("real_time").measurement(), unit});
    for (const JsonValue& member : record.members()) {
        const std::string_view key = member.key();
        if (key == "cpu_time") row.cells.push_back({"cpu", member.measurement(), unit});
        if (member.is_number() && !contains(not_counters, key)) row.add_counter(key, member.measurement());
    }
    return row;
}

GoogleRow google_csv_row(const CsvRow& record, const CsvTitles& titles, const CsvNumbers& numbers) {
    const auto text = [&](std::string_view title) { return text_in(record, titles[title]); };
    GoogleRow row{.name = text("name"), .label = text("label")};
    if (text("error_occurred") == "true" || text("error_occurred") == "TRUE")
        row.error = text("error_message").empty() ? "no reason given" : text("error_message");
    if (!row.error.empty() || text("real_time").empty()) return row;
    for (const auto& [metric, title] : {std::pair("wall", "real_time"), {"cpu", "cpu_time"}})
        row.cells.push_back({metric, numbers.value_of(record[titles[title]]), text("time_unit")});
    constexpr std::array<std::string_view, 5> no_counters{"name", "iterations", "real_time", "cpu_time",
                                                          "label"};
    for (std::size_t at = 0; at < titles.plain().size(); ++at) {
        const auto value =
            !contains(no_counters, titles.plain()[at]) ? numbers.find_value(record[at]) : std::nullopt;
        if (value) row.add_counter(titles.written()[at].text, *value);
    }
    return row;
}

// Such as 1.5k, 3.2Gi/s or 12m. Older versions wrote powers of 1024 without the i, and only for bytes.
void add_shown_counter(GoogleRow& row, std::string_view name, const Regex::Groups& shown,
                       const SourceText& source) {
    const std::string_view prefix = shown[3].substr(0, 1);
    const double base = shown[3].ends_with('i') || name == "bytes_per_second" ? 1024 : 1000;
    const double power =
        prefix.empty()
            ? 0
            : static_cast<double>(std::string_view("pnum kMGTP").find(prefix == "K" ? "k" : prefix)) - 4;
    row.add_counter(name, source.number(shown[2]) * std::pow(power < 0 ? 1000 : base, power));
    if (row.cells.back().unit.empty()) row.cells.back().unit = shown[4];
}

// The counters, then the label.
void read_row_end(GoogleRow& row, std::string_view text, const std::vector<std::string>& columns,
                  const SourceText& source) {
    static const Regex counter(R"(\s*(?:([^\s=]+)=)?()" + number_pattern +
                               R"()([kKMGTP]i?|[munp])?(/s|s)?(?:\s|$))");
    for (std::size_t place = 0;; ++place) {
        const Regex::Groups shown = counter.match_start(text);
        if (shown.empty() || (shown[1].empty() && place >= columns.size())) break;
        add_shown_counter(row, shown[1].empty() ? columns[place] : shown[1], shown, source);
        text.remove_prefix(shown[0].size());
    }
    row.label = trim(text);
}

// Where the last name in the text starts. On a line of its own it may hold spaces; otherwise only in
// brackets.
std::size_t start_of_name(std::string_view text, bool has_lines) {
    if (has_lines) return text.rfind('\n') + 1;
    int depth = 0;
    std::size_t at = text.size();
    for (; at > 0 && (depth > 0 || text[at - 1] != ' '); --at)
        depth += static_cast<int>(text[at - 1] == '>') - static_cast<int>(text[at - 1] == '<');
    return at;
}

GoogleRow console_row(std::string_view name, const Regex::Groups& found, const SourceText& source) {
    if (name.empty()) source.reject_line(found[0].substr(1));
    GoogleRow row{std::string(name)};
    if (found[5] == "ERROR OCCURRED") row.error = found[6].empty() ? "no reason given" : found[6];
    if (!found[5].empty()) return row;
    row.cells = {{"wall", source.number(found[1]), std::string(found[2])},
                 {"cpu", source.number(found[3]), std::string(found[4])}};
    return row;
}

}  // namespace

void read_google_json(const JsonValue& json, SuiteResults& suite) {
    const std::vector<JsonValue> records = records_with(json, "benchmarks", "name");
    if (records.empty() || (!json.has("context") && !records.front().has("real_time"))) return;
    if (records.front().has("run_type")) {
        GoogleRows rows(suite);
        for (const JsonValue& record : records) rows.add(google_row(record));
    } else {
        add_named_rows(transformed(records, google_row), suite);
    }
    if (const auto context = json.find("context")) {
        suite.machine = {{"host", context->text_at("host_name")},
                         {"cores", context->text_at("num_cpus")},
                         {"frequency scaling", context->text_at("cpu_scaling_enabled")},
                         {"library build", context->text_at("library_build_type")}};
        if (context->text_at("aslr_enabled") == "false") suite.notes.add(note::fixed_addresses());
    }
}

void read_google_csv(const SourceText& source, SuiteResults& suite) {
    static const Regex header(
        R"((?i)^[^\n{]*?(?:([,;\t])[ "]*real[_ ]time[ "]*(?:[,;\t]|$)|\breal[_ ]time[ "]*([,;\t])))");
    const Regex::Groups found = header.find(source.text());
    if (found.empty()) return;
    const char separator = found[found[1].empty() ? 2 : 1].front();
    const std::vector<CsvRow> table = read_rows(source, start_of(found[0], source.text()), separator);
    const CsvTitles titles(table.front());
    const std::size_t time = titles["real_time"];
    if (!titles.has({"name", "cpu_time"})) return;
    std::vector<const CsvRow*> records;
    for (const CsvRow& row : table) {
        // A row that was skipped or that failed ends with its message, before the counters.
        const bool has_message = !text_in(row, titles["error_message"]).empty() && text_in(row, time).empty();
        const bool is_short = row.size() < titles.plain().size() && !has_message;
        if (is_short && row.front().written.starts_with('"')) source.reject_line(row.front().written);
        // Other short rows are lines of a log.
        if (!is_short && text_in(row, time) != text_in(table.front(), time)) records.push_back(&row);
    }
    const CsvNumbers numbers(source, separator, records, {time, titles["cpu_time"]});
    add_named_rows(
        transformed(records, [&](const CsvRow* record) { return google_csv_row(*record, titles, numbers); }),
        suite);
    read_google_context(source.text(), suite);
}

void read_google_console(const SourceText& source, SuiteResults& suite) {
    static const std::string time = "(" + number_pattern + R"()\s+(ns|us|ms|s))";
    static const Regex header(R"(Benchmark\s+Time\s+CPU\s+Iterations([^\n-]*))");
    static const Regex result(R"(\s)" + time + R"(\s+)" + time +
                              R"([ \t]+\d[\d,]*|\s(ERROR OCCURRED|SKIPPED): '([^\n]*?)'(?:\s|$))");
    static const Regex cut_result(R"(\S\s+[\d.]+(?: [num]?s?(?:\s+[\d.]*(?: [num]?s?)?)?)?\s*\z)");
    const std::string_view text = source.text();
    static const Regex row_without_header(R"(^BM_\S+\s+[\d.,]+ [num]?s\s+[\d.,]+ [num]?s\s+\d)");
    if (!header.is_in(text) && !row_without_header.is_in(text)) return;
    const bool has_lines = trim(text).find('\n') != std::string_view::npos;
    std::vector<GoogleRow> rows;
    std::vector<std::string> columns;
    std::size_t from = 0;
    for (bool more = true; more;) {
        const Regex::Groups found = result.find(text, from);
        more = !found.empty();
        std::string_view between = text.substr(from, more ? start_of(found[0], text) - from : text.size());
        between = between.substr(0, between.find_last_not_of(" \t\n") + 1);
        const std::size_t name = more ? start_of_name(between, has_lines) : between.size();
        if (!rows.empty() && !rows.back().cells.empty())
            read_row_end(rows.back(), between.substr(0, std::min(name, between.find('\n'))), columns, source);
        if (const Regex::Groups titles = header.find(between); !titles.empty()) {
            columns = split(trim(titles[1]), ' ');
            std::erase_if(columns, [](const std::string& title) {
                return title.empty() || title == "UserCounters...";
            });
        }
        if (!more) break;
        rows.push_back(console_row(trim(between.substr(name)), found, source));
        from = end_of(found[0], text) - (found[0].ends_with('\n') ? 1 : 0);
    }
    const std::string_view last = source.unfinished_line();
    if (start_of(last, text) >= from && cut_result.is_in(last)) source.reject_line(last);
    add_named_rows(std::move(rows), suite);
    read_google_context(text, suite);
}

}  // namespace regress::formats
