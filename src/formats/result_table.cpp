#include "formats/result_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "formats/readers.hpp"
#include "results/direction.hpp"
#include "results/note_kinds.hpp"
#include "results/row_keys.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// The row's unit for the column. One that follows the number is cut off it.
std::string take_unit_of(CsvCell& cell, const CsvRow& row, const ValueColumn& column) {
    const std::string attached = take_unit(cell);
    if (!column.is_count && !text_in(row, column.unit_place).empty())
        return plain_unit(row[column.unit_place].text);
    return attached.empty() ? column.unit : attached;
}

double multiple_in(const CsvRow& row, const ValueColumn& column) {
    static const std::map<std::string, double> multiples{{"k", 1e3}, {"M", 1e6}, {"B", 1e9}};
    const auto found = column.is_count ? multiples.find(text_in(row, column.unit_place)) : multiples.end();
    return found != multiples.end() ? found->second : 1;
}

std::string quoted_cell(const std::string& text) {
    return "'" + shorten(printable(text), 40) + "'";
}

bool has_no_digit(const std::string& text) {
    return text.find_first_of("0123456789") == std::string::npos;
}

class ResultTable {
public:
    ResultTable(const Table& table, TableModel model, SuiteResults& suite)
        : table_(&table),
          source_(table.source),
          numbers_(*table.source, table.separator),
          suite_(&suite),
          titles_(table.titles),
          model_(std::move(model)) {}

    void read() {
        number_repeated_titles();
        survey();
        if (!model_.judges_any())
            suite_->ambiguity = fmt::format(
                "{}: nothing says which way is better in any of the columns {}; choose with --metric and "
                "--better",
                source_->place_of(titles_.front().written),
                quoted_titles(transformed(model_.values, &ValueColumn::place)));
        if (model_.lost_time != no_column)
            suite_->ambiguity = fmt::format(
                "{}: {} cannot be read as a time; write it like 1.5 s, or choose other columns with --metric",
                source_->place_of(table_->first_rows.front().front().written),
                quoted_cell(text_in(table_->first_rows.front(), model_.lost_time)));
        for_each_row([&](CsvRow& row) { add_row(row); });
    }

private:
    void for_each_row(const Table::Visit& visit) const {
        table_->for_each_row([&](CsvRow& row) {
            // In another table, a benchmark may have that name.
            if (model_.harness.empty() || !is_total(row)) visit(row);
        });
    }

    [[nodiscard]] std::string quoted_titles(const std::vector<std::size_t>& columns) const {
        return join(transformed(columns, [&](std::size_t at) { return "'" + titles_[at].text + "'"; }), ", ");
    }

    // Or the columns of one title would be pooled.
    void number_repeated_titles() {
        std::map<std::string, std::size_t> counts;
        for (std::size_t at = 0; at < titles_.size(); ++at) {
            const std::size_t count = ++counts[titles_[at].text];
            if (count == 1) continue;
            const auto value = std::ranges::find(model_.values, at, &ValueColumn::place);
            if (value != model_.values.end() && value->metric == titles_[at].text)
                value->metric += fmt::format(" #{}", count);
            titles_[at].text += fmt::format(" #{}", count);
        }
    }

    void survey() {
        const std::vector<TraitColumn> traits = model_.traits.value_or(std::vector<TraitColumn>());
        std::set<KeyCells> distinct;
        for_each_row([&](const CsvRow& row) {
            for (const ValueColumn& value : model_.values) numbers_.learn_from(text_in(row, value.place));
            if (traits.empty()) return;
            KeyCells cells{text_in(row, model_.name) + '\t' + text_in(row, model_.scope)};
            for (const auto& [at, name] : model_.params) cells.front().append("\t").append(text_in(row, at));
            for (const TraitColumn& trait : traits) cells.push_back(text_in(row, trait.place));
            distinct.insert(std::move(cells));
        });
        if (model_.traits) choose_parameters(traits, distinct);
        note_unknown_columns();
    }

    // A column identifies a row only if the others do not. The rest describe the rows, or the whole file.
    void choose_parameters(const std::vector<TraitColumn>& traits, const std::set<KeyCells>& rows) {
        constexpr std::size_t most_values_shown = 8;
        const std::vector<std::size_t> needed = needed_columns(rows);
        std::vector<std::string>& titles = suite_->trait_titles.emplace();
        for (std::size_t i = 0; i < traits.size(); ++i) {
            const std::size_t at = traits[i].place;
            const bool is_needed = contains(needed, i + 1);
            if (is_needed) model_.params[at] = titles_[at].text;
            if (is_needed && traits[i].is_a_setting) continue;
            trait_places_.push_back(at);
            titles.push_back(titles_[at].text);
            if (is_needed) continue;
            std::set<std::string> cells;
            for (auto row = rows.begin(); row != rows.end() && cells.size() < most_values_shown; ++row)
                cells.insert((*row)[i + 1]);
            suite_->machine[titles_[at].text] = join({cells.begin(), cells.end()}, ", ");
        }
    }

    void note_unknown_columns() {
        std::vector<std::size_t> unknown = model_.unknown;
        std::erase_if(unknown, [&](std::size_t at) { return model_.params.contains(at); });
        if (!model_.unread.empty()) suite_->unjudged.add(note::not_numbers(quoted_titles(model_.unread)));
        if (unknown.empty()) return;
        suite_->unjudged.add(note::not_judged(quoted_titles(unknown)));
        if (!model_.judges_any()) return;
        std::vector<std::size_t> key{model_.name};
        for (const auto& [at, name] : model_.params) key.push_back(at);
        VaryingColumns pooled(key, unknown);
        for_each_row([&](const CsvRow& row) { pooled.add(row); });
        if (!pooled.found().empty()) suite_->notes.add(note::pooled_rows(quoted_titles(pooled.found())));
    }

    void require_shape(const CsvRow& row) const {
        const bool has_names = model_.name != no_column;
        if (row.size() <= std::max(has_names ? model_.name : 0, model_.values.front().place))
            source_->reject_line(row.front().written);
        if (has_names && row[model_.name].text.empty())
            source_->reject(
                row.front().written,
                "this row has no benchmark's name; write one in each row, also under merged cells");
        const std::size_t width = titles_.empty() ? 3 : titles_.size();
        static const Regex numeric(R"(\A-?\d[\d.,]*(?:[eE][+-]?\d+)?\z)");
        const std::string& unit = text_in(row, model_.values.front().unit_place);
        const bool has_number_for_unit = !unit.empty() && numeric.is_in(unit);
        if (!text_in(row, width).empty() || has_number_for_unit)
            source_->reject(
                row.front().written,
                "this row has a cell too many; put a name or a number that holds the separator in quotes");
    }

    [[nodiscard]] std::string name_of_all() const {
        return model_.values.front().metric == "value" ? titles_[model_.values.front().place].text
                                                       : "results";
    }

    [[nodiscard]] Identity identity_of(const CsvRow& row) const {
        Identity identity{model_.name != no_column ? text_in(row, model_.name) : name_of_all(),
                          model_.scope != no_column ? text_in(row, model_.scope) : table_->scope};
        // A spreadsheet saves False as FALSE.
        if (identity.scope == "FALSE" || identity.scope == "TRUE")
            identity.scope = identity.scope == "TRUE" ? "True" : "False";
        if (!text_in(row, model_.device).empty()) identity.device = row[model_.device].text;
        for (const auto& [at, name] : model_.params) {
            // JMH's JSON leaves a single thread out too.
            const bool is_usual =
                model_.harness == "jmh" && name == "threads" && parse_number(text_in(row, at)) == 1;
            if (!text_in(row, at).empty() && !is_usual) identity.params[name] = row[at].text;
        }
        return identity;
    }

    [[nodiscard]] std::optional<double> number_in(const CsvRow& row, std::size_t column) const {
        return text_in(row, column).empty() ? std::nullopt : numbers_.find_value(row[column]);
    }

    // The benchmark, with what the row says of it.
    Reported& benchmark_for(const CsvRow& row) {
        Reported& benchmark = suite_->again(identity_of(row));
        if (!benchmark.traits.empty()) return benchmark;
        for (const std::size_t at : trait_places_) benchmark.traits[titles_[at].text] = text_in(row, at);
        return benchmark;
    }

    // False if the row's numbers mean nothing.
    bool take_statuses(const CsvRow& row) {
        for (const StatusColumn& column : model_.statuses) {
            const Status status = column.of(row);
            if (status == Status::succeeded) continue;
            Reported& benchmark = benchmark_for(row);
            const std::string& text = row[column.place()].text;
            if (status == Status::failed)
                benchmark.error =
                    fmt::format("its {} is {}", titles_[column.place()].text, quoted_cell(text));
            if (status != Status::unclear) return false;
            benchmark.status = shorten(printable(text), 40);
        }
        return true;
    }

    void add_row(CsvRow& row) {
        const ValueColumn& first = model_.values.front();
        if (model_.fails_with_zero && row.size() > model_.name + 2 &&
            number_in(row, std::min(first.place, row.size() - 1)) == 0) {
            benchmark_for(row).error = "its result is zero, which means that it failed";
            return;
        }
        if (!take_statuses(row)) return;
        require_shape(row);
        // JMH gives each secondary metric a row of its own, named "benchmark:metric".
        if (const std::size_t colon = text_in(row, model_.name).find(':');
            model_.harness == "jmh" && colon != std::string::npos) {
            ValueColumn secondary = first;
            secondary.metric = jmh_metric(row[model_.name].text.substr(colon + 1));
            row[model_.name].text.resize(colon);
            add_cell(row, secondary, benchmark_for(row));
            return;
        }
        add_cells(row, benchmark_for(row));
    }

    [[nodiscard]] bool is_judged(const ValueColumn& column) const {
        return column.judged == Judged::always ||
               (column.judged == Judged::if_first && &column == model_.values.data());
    }

    // A row without results was skipped if its cells are empty, and has failed if they say "NA".
    void add_cells(CsvRow& row, Reported& benchmark) const {
        const ValueColumn* lacking = nullptr;
        bool has_results = !model_.judges_any();
        for (const ValueColumn& column : model_.values) {
            const std::string& text = text_in(row, column.place);
            if (text.empty() || !is_judged(column)) continue;
            if (std::isdigit(static_cast<unsigned char>(text.front())) == 0 && is_no_value(text)) {
                lacking = &column;
            } else {
                has_results = true;
                add_cell(row, column, benchmark);
            }
        }
        if (!has_results && lacking != nullptr) withhold(row, *lacking, benchmark);
        for (const ValueColumn& column : model_.values) {
            if (has_results && !is_judged(column)) add_cell(row, column, benchmark);
        }
    }

    void withhold(const CsvRow& row, const ValueColumn& column, Reported& benchmark) const {
        const std::string& title = text_in(titles_, column.place);
        benchmark.withheld[column.metric] = fmt::format("its {} is {}", title.empty() ? column.metric : title,
                                                        quoted_cell(row[column.place].text));
        if (benchmark.find(column.metric) == nullptr)
            benchmark.add(column.metric, NAN, column.unit, title, column.judged);
    }

    // What is no number is left out of a column that is not judged.
    void add_cell(const CsvRow& row, const ValueColumn& column, Reported& benchmark) const {
        if (text_in(row, column.place).empty()) return;
        CsvCell cell = row[column.place];
        const std::string margin = take_error(cell);
        const std::string unit = take_unit_of(cell, row, column);
        const std::optional<double> found = numbers_.find_value(cell);
        if (!found && !is_judged(column)) return;
        if (!found &&
            (has_no_digit(cell.text) || std::isalpha(static_cast<unsigned char>(cell.text.front())) != 0)) {
            withhold(row, column, benchmark);
            return;
        }
        const double value = found ? *found : numbers_.value_of(cell);
        const double divisor =
            &column == model_.values.data() ? number_in(row, model_.divisor).value_or(1) : 1;
        const std::size_t known = benchmark.columns.size();
        const bool is_list = table_->samples != nullptr && table_->samples->contains(cell.written.data());
        for (const double sample :
             is_list ? std::span(table_->samples->at(cell.written.data())) : std::span(&value, 1))
            benchmark.add(column.metric, sample * multiple_in(row, column) / divisor, unit,
                          text_in(titles_, column.place), column.judged);
        if (benchmark.columns.size() > known) {
            Column& added = benchmark.columns.back();
            const Direction direction = direction_for(row, column, added);
            added.metric.better = direction.better;
            added.is_direction_assumed = direction.is_assumed;
        }
        if (!margin.empty()) {
            benchmark.state_error(
                column.metric,
                share_in({margin}, {.standard_errors = standard_errors_in_a_margin}, value, unit));
        } else if (!text_in(row, column.error.place).empty()) {
            ErrorColumn error = column.error;
            if (const auto count = number_in(row, error.count_place); count > 0)
                error.standard_errors = std::sqrt(count.value_or(1));
            benchmark.state_error(column.metric, share_in(row[error.place], error, value, unit));
        }
    }

    // A heading says less than the row's titles. It says more than a benchmark's name only in as many words,
    // or with a unit.
    [[nodiscard]] Direction direction_for(const CsvRow& row, const ValueColumn& column,
                                          const Column& added) const {
        const std::optional<Better> stated = model_.direction.of(row);
        if (stated && &column == model_.values.data()) return {*stated, false};
        const Direction own{added.metric.better, added.is_direction_assumed};
        const std::string& subject = text_in(row, model_.subject);
        if (subject.empty() && table_->scope.empty()) return own;
        const Direction titled = direction_of({added.metric.unit, added.title, subject});
        if (!titled.is_assumed) return titled;
        if (const std::optional<Better> above = stated_better(table_->scope)) return {*above, false};
        if (const Direction above = direction_of({unit_in_title(table_->scope)}); !above.is_assumed)
            return above;
        const bool is_under_a_rate = direction_of({}, table_->scope).better == Better::higher;
        return own.is_assumed && is_under_a_rate ? Direction{Better::higher, true} : own;
    }

    // The standard error as a share of the value, or NaN.
    [[nodiscard]] double share_in(CsvCell cell, const ErrorColumn& error, double value,
                                  const std::string& unit) const {
        std::string own = take_unit(cell);
        if (own.empty()) own = error.unit;
        const double amount = numbers_.find_value(cell).value_or(NAN) / error.standard_errors;
        if (error.is_relative) return amount;
        if (own == "%" && unit != "%") return amount / 100;
        return amount * (own.empty() ? 1 : conversion(own, unit).value_or(NAN)) / value;
    }

    const Table* table_;
    const SourceText* source_;
    CsvNumbers numbers_;
    SuiteResults* suite_;
    CsvRow titles_;
    TableModel model_;
    std::vector<std::size_t> trait_places_;
};

}  // namespace

void read_table(const Table& table, TableModel model, SuiteResults& suite) {
    ResultTable(table, std::move(model), suite).read();
}

}  // namespace regress::formats
