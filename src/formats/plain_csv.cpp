// A table of results: a known harness's, any other with titles, or bare rows of name, value and unit.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formats/readers.hpp"
#include "formats/table_model.hpp"
#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// The row's unit for the column. One that follows the number is cut off it.
std::string take_unit_of(CsvRow& row, const ValueColumn& column) {
    const std::string attached = take_unit(row[column.place]);
    if (!column.is_count && !text_in(row, column.unit_place).empty())
        return plain_unit(row[column.unit_place].text);
    return attached.empty() ? column.unit : attached;
}

double multiple_in(const CsvRow& row, const ValueColumn& column) {
    static const std::map<std::string, double> multiples{{"k", 1e3}, {"M", 1e6}, {"B", 1e9}};
    const auto found = column.is_count ? multiples.find(text_in(row, column.unit_place)) : multiples.end();
    return found != multiples.end() ? found->second : 1;
}

// It goes through the text several times and keeps no rows, since a table may have millions.
class ResultTable {
public:
    ResultTable(const SourceText& source, const TableStart& start, SuiteResults& suite)
        : source_(&source),
          rows_(source, start.from, start.separator),
          numbers_(source, start.separator),
          suite_(&suite) {
        if (!start.has_titles) return;
        rows_.next(titles_);
        CsvReader after_units = rows_;
        if (CsvRow units; after_units.next(units) && take_units_from(units, titles_)) rows_ = after_units;
    }

    void read() {
        std::optional<TableModel> known = known_model(titles_);
        if (suite_->harness != "csv" && (!known || known->harness != suite_->harness)) return;
        if (titles_.empty()) {
            model_ = {.values = {{1, "value", "", 2}}};
        } else if (known) {
            model_ = std::move(*known);
        } else {
            infer_model();
        }
        for_each_row([&](const CsvRow& row) {
            for (const ValueColumn& value : model_.values) numbers_.learn_from(text_in(row, value.place));
        });
        for_each_row([&](CsvRow& row) { add_row(row); });
    }

private:
    template <typename Visit>
    void for_each_row(const Visit& visit) const {
        CsvReader rows = rows_;
        for (CsvRow row; rows.next(row);) {
            // In another table, a benchmark may have that name.
            const bool is_a_sum = is_total(row) && !model_.harness.empty();
            if (!is_a_sum && !is_no_data(row, titles_)) visit(row);
        }
    }

    [[nodiscard]] std::string quoted_titles(const std::vector<std::size_t>& columns) const {
        return join(transformed(columns, [&](std::size_t at) { return "'" + titles_[at].text + "'"; }), ", ");
    }

    [[noreturn]] void reject_for_lack_of_numbers(const CsvRow& row) const {
        source_->reject(row.front().written,
                        fmt::format("no column holds numbers, and this row ends in '{}'; write results like "
                                    "1.5 or 1.5 ms, under a title such as 'value'",
                                    shorten(printable(row.back().text), 40)));
    }

    void infer_model() {
        constexpr std::size_t enough_rows = 200;
        std::vector<CsvRow> some;
        CsvReader rows = rows_;
        for (CsvRow row; some.size() < enough_rows && rows.next(row);) {
            if (!is_no_data(row, titles_)) some.push_back(row);
        }
        std::vector<ColumnRole> roles = roles_of_columns(titles_, some);
        const auto with_role = [&](ColumnRole role) {
            std::vector<std::size_t> columns;
            for (std::size_t at = 0; at < roles.size(); ++at) {
                if (roles[at] == role) columns.push_back(at);
            }
            return columns;
        };
        model_.name = name_column(roles, some);
        for (const std::size_t at : with_role(ColumnRole::name)) roles[at] = ColumnRole::parameter;
        if (model_.name != no_column) roles[model_.name] = ColumnRole::name;
        if (!is_value(std::ranges::min(roles)))
            reject_for_lack_of_numbers(some.empty() ? titles_ : some.front());

        const std::vector<std::size_t> likeliest = with_role(std::ranges::min(roles));
        const std::size_t main = likeliest.front();
        model_.values = {
            {main, likeliest.size() == 1 ? "value" : titles_[main].text, unit_in_title(titles_[main].text)}};
        if (const auto units = with_role(ColumnRole::unit); !units.empty())
            model_.values.front().unit_place = units.front();
        for (std::size_t at = 0; at < roles.size(); ++at) {
            if (at != main && is_value(roles[at]) && titles_[at].text != "value")
                model_.values.push_back({at, titles_[at].text, unit_in_title(titles_[at].text)});
        }
        if (likeliest.size() > 1)
            suite_->ambiguity =
                fmt::format("{}: any of the columns {} could be the result; choose with --metric",
                            source_->place_of(titles_.front().written), quoted_titles(likeliest));
        std::vector<std::size_t> unknown = with_role(ColumnRole::unknown);
        std::erase_if(unknown, [&](std::size_t at) { return contains(likeliest, at); });
        find_parameters(with_role(ColumnRole::parameter), unknown);
    }

    // A column identifies a row only if the name alone does not. The others describe the whole file.
    void find_parameters(const std::vector<std::size_t>& candidates,
                         const std::vector<std::size_t>& unknown) {
        constexpr std::size_t most_values_shown = 8;
        VaryingColumns varying({model_.name}, candidates);
        std::map<std::size_t, std::set<std::string>> cells;
        for_each_row([&](const CsvRow& row) {
            varying.add(row);
            for (const std::size_t at : candidates) {
                if (cells[at].size() < most_values_shown) cells[at].insert(text_in(row, at));
            }
        });
        std::vector<std::size_t> key = varying.found();
        for (const std::size_t at : key) model_.params[at] = titles_[at].text;
        for (const auto& [at, texts] : cells) {
            if (!contains(key, at))
                suite_->machine[titles_[at].text] = join({texts.begin(), texts.end()}, ", ");
        }
        if (unknown.empty()) return;
        key.push_back(model_.name);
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

    [[nodiscard]] Identity identity_of(const CsvRow& row) const {
        Identity identity{
            model_.name != no_column ? row[model_.name].text : titles_[model_.values.front().place].text,
            text_in(row, model_.scope)};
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

    void add_row(CsvRow& row) {
        if (model_.fails_with_zero && row.size() > model_.name + 2 &&
            number_in(row, std::min(model_.values.front().place, row.size() - 1)) == 0) {
            suite_->again(identity_of(row)).error = "its result is zero, which means that it failed";
            return;
        }
        require_shape(row);
        Identity identity = identity_of(row);
        const ValueColumn& main = model_.values.front();
        // JMH gives each secondary metric a row of its own, named "benchmark:metric".
        if (const std::size_t colon = identity.name.find(':');
            model_.harness == "jmh" && colon != std::string::npos) {
            ValueColumn secondary = main;
            secondary.metric = jmh_metric(identity.name.substr(colon + 1));
            identity.name.resize(colon);
            add_cell(row, secondary, suite_->again(identity));
            return;
        }
        Reported& benchmark = suite_->again(identity);
        if (row[main.place].text.empty()) return;
        const std::string unit = take_unit_of(row, main);
        const double value = numbers_.value_of(row[main.place]);
        benchmark.add(main.metric,
                      value * multiple_in(row, main) / number_in(row, model_.divisor).value_or(1), unit,
                      text_in(titles_, main.place));
        if (const auto error = number_in(row, model_.error.place))
            benchmark.state_error(
                main.metric, *error / model_.error.standard_errors / (model_.error.is_relative ? 1 : value));
        for (const ValueColumn& further : std::span(model_.values).subspan(1))
            add_cell(row, further, benchmark);
    }

    // Unlike the main value, it is left out if it is no number.
    void add_cell(CsvRow& row, const ValueColumn& column, Reported& benchmark) const {
        if (column.place >= row.size()) return;
        const std::string unit = take_unit_of(row, column);
        if (const auto amount = number_in(row, column.place))
            benchmark.add(column.metric, *amount * multiple_in(row, column), unit,
                          titles_[column.place].text);
    }

    const SourceText* source_;
    CsvReader rows_;  // at the first row of data
    CsvNumbers numbers_;
    SuiteResults* suite_;
    CsvRow titles_;
    TableModel model_;
};

}  // namespace

bool starts_with_titles(const SourceText& source) {
    const std::optional<TableStart> start = find_table(source.text());
    return start && start->has_titles && !has_log_prefix(source.text().substr(start->from));
}

void read_plain_csv(const SourceText& source, SuiteResults& suite) {
    if (const std::optional<TableStart> start = find_table(source.text()))
        ResultTable(source, *start, suite).read();
}

}  // namespace regress::formats
