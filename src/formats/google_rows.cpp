#include "formats/google_rows.hpp"

#include <numbers>
#include <set>

#include "results/units.hpp"
#include "util/regex.hpp"

namespace regress::formats {

void GoogleRow::add_counter(std::string_view counter, double value) {
    const std::size_t rate = counter.rfind("_per_second");
    const std::string unit =
        counter == "bytes_per_second" ? "B/s" : std::string(counter.substr(0, rate)) + "/s";
    cells.push_back({std::string(counter), value, rate != std::string_view::npos ? unit : ""});
}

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

void read_google_context(std::string_view text, SuiteResults& suite) {
    static const Regex processor(R"(Run on \((\d+) X)");
    if (const Regex::Groups found = processor.find(text); !found.empty()) suite.machine["cores"] = found[1];
}

GoogleRows::GoogleRows(SuiteResults& suite) : suite_(&suite) {
    suite.scopes_may_vary = true;
}

// It counts where the repetitions are not in the file. There were at least two of them.
void GoogleRows::state_deviations(const GoogleRow& row) {
    Reported& benchmark = suite_->again(current_);
    for (const GoogleRow::Cell& cell : row.cells) {
        const Column* column = benchmark.find(cell.metric);
        if (column == nullptr || column->samples.size() != 1) continue;
        const double deviation = cell.value * conversion(cell.unit, column->metric.unit).value_or(0);
        benchmark.state_error(cell.metric, deviation / std::numbers::sqrt2 / column->samples.front());
    }
}

void GoogleRows::add(const GoogleRow& row) {
    const bool is_aggregate = !row.aggregate.empty();
    if (row.aggregate == "stddev" && row.name == current_.name) state_deviations(row);
    if (is_aggregate && row.aggregate != "mean" && row.aggregate != "median") return;
    // A benchmark's aggregates follow its repetitions, the mean first.
    const bool is_current = row.name == current_.name && row.instance == instance_;
    const bool continues = is_current && (is_aggregate ? (has_repetitions_ || aggregate_taken_ == "mean") &&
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

}  // namespace regress::formats
