// A table of results: a known harness's, any other with titles, or bare rows of name, value and unit.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formats/readers.hpp"
#include "formats/table_model.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

struct TableStart {
    std::size_t from = 0;
    char separator = ',';
    bool has_titles = false;
};

std::optional<TableStart> find_table(std::string_view text) {
    static const Regex titles(R"((?i)^(?:[^\n]*?([,;\t]))?? *"? *)" + std::string(name_title) +
                              R"( *"? *(?:([,;\t])|$))");
    static const Regex first_row(
        R"(^(?:"[^"\n]+"|[^,;\t\n"]+|[^;\t\n"]+) *([,;\t]) *"?(?:-?\d[\d.,' ]*(?:[eE][+-]?\d+)?|(?i:nan|inf))(?: ?[^\s\d,;]{0,2}[sB])?"? *(?:[,;\t][^\n]*)?$)");
    // Only a few lines may stand above the table, or any log would pass for one.
    constexpr int most_lines_above = 8;
    std::size_t from = 0;
    for (int lines = 0; lines < most_lines_above && from < text.size(); ++lines) {
        const std::string_view line = text.substr(from, text.find('\n', from) - from);
        const Regex::Groups named = titles.match_start(line);
        const bool is_row = first_row.is_in(line);
        if (!named.empty() && !is_row && !(named[1].empty() && named[2].empty()))
            return TableStart{from, named[named[2].empty() ? 1 : 2].front(), true};
        // Under other lines, it takes two rows to make a table.
        const bool is_alone = !trim(text.substr(0, from)).empty() &&
                              first_row.match_start(trim(text.substr(from + line.size()))).empty();
        if (is_row && !is_alone) {
            const std::size_t other =
                line.find_first_of(";\t", line.starts_with('"') ? line.find('"', 1) : 0);
            return TableStart{from, other != std::string_view::npos ? line[other] : ',', false};
        }
        from += line.size() + 1;
    }
    return std::nullopt;
}

// It goes through the text several times and keeps no rows, since a table may have millions.
class ResultTable {
public:
    ResultTable(const SourceText& source, const TableStart& start, SuiteResults& suite)
        : source_(&source),
          rows_(source, start.from, start.separator),
          numbers_(source, start.separator),
          suite_(&suite) {
        if (start.has_titles) rows_.next(titles_);
    }

    void read() {
        std::optional<TableModel> known = known_model(titles_);
        if (suite_->harness != "csv" && (!known || known->harness != suite_->harness)) return;
        if (titles_.empty()) {
            model_ = {.values = {{1, "value", ""}}, .unit = 2};
        } else if (known) {
            model_ = std::move(*known);
        } else if (!infer_model()) {
            return;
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
            // No harness writes one, but a spreadsheet's user may have added it.
            const bool is_total = !model_.harness.empty() && row.front().text == "Total";
            if (!is_total && !is_no_data(row, titles_)) visit(row);
        }
    }

    [[nodiscard]] std::string quoted_titles(const std::vector<std::size_t>& columns) const {
        return join(transformed(columns, [&](std::size_t at) { return "'" + titles_[at].text + "'"; }), ", ");
    }

    // False if nothing in the table could be a benchmark's name.
    bool infer_model() {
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
        if (with_role(ColumnRole::name).empty()) return false;
        model_.name = with_role(ColumnRole::name).front();
        for (const std::size_t at : with_role(ColumnRole::name))
            roles[at] = at == model_.name ? ColumnRole::name : ColumnRole::parameter;
        if (const auto units = with_role(ColumnRole::unit); !units.empty()) model_.unit = units.front();
        if (!is_value(std::ranges::min(roles)))
            source_->reject(titles_.front().written,
                            "no column holds numbers; add one with the title 'value'");

        const std::vector<std::size_t> likeliest = with_role(std::ranges::min(roles));
        const std::size_t main = likeliest.front();
        model_.values = {
            {main, likeliest.size() == 1 ? "value" : titles_[main].text, unit_in_title(titles_[main].text)}};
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
        return true;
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
        if (!pooled.found().empty())
            suite_->notes.insert(
                fmt::format("Rows that differ in {} were taken as samples of one benchmark. If that is a "
                            "parameter, start its "
                            "title with 'param'.",
                            quoted_titles(pooled.found())));
    }

    void require_shape(const CsvRow& row) const {
        if (row.size() <= std::max(model_.name, model_.values.front().place) || row[model_.name].text.empty())
            source_->reject_line(row.front().written);
        const std::size_t width = titles_.empty() ? 3 : titles_.size();
        static const Regex numeric(R"(\A-?\d[\d.,]*(?:[eE][+-]?\d+)?\z)");
        const std::string& unit = text_in(row, model_.unit);
        const bool has_number_for_unit = !unit.empty() && numeric.is_in(unit);
        if (!text_in(row, width).empty() || has_number_for_unit)
            source_->reject(
                row.front().written,
                "this row has a cell too many; put a name or a number that holds the separator in quotes");
    }

    [[nodiscard]] Identity identity_of(const CsvRow& row) const {
        Identity identity{row[model_.name].text, text_in(row, model_.scope)};
        if (!text_in(row, model_.device).empty()) identity.device = row[model_.device].text;
        for (const auto& [at, name] : model_.params) {
            // JMH's JSON leaves a single thread out too.
            const bool is_usual = model_.harness == "jmh" && name == "threads" && text_in(row, at) == "1";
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
        Reported& benchmark = suite_->again(identity_of(row));
        const ValueColumn& main = model_.values.front();
        if (row[main.place].text.empty()) return;
        std::string unit = take_unit(row[main.place]);
        if (!text_in(row, model_.unit).empty()) unit = row[model_.unit].text;
        const double value = numbers_.value_of(row[main.place]);
        benchmark.add(main.metric, value / number_in(row, model_.divisor).value_or(1),
                      unit.empty() ? main.unit : unit, text_in(titles_, main.place));
        if (const auto error = number_in(row, model_.error.place))
            benchmark.state_error(
                main.metric, *error / model_.error.standard_errors / (model_.error.is_relative ? 1 : value));
        for (const ValueColumn& further : std::span(model_.values).subspan(1)) {
            if (further.place >= row.size()) continue;
            const std::string attached = take_unit(row[further.place]);
            if (const auto amount = number_in(row, further.place))
                benchmark.add(further.metric, *amount, attached.empty() ? further.unit : attached,
                              titles_[further.place].text);
        }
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
