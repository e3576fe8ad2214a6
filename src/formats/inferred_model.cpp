// What the columns of an unknown table mean. No column is picked as the result: each measurement is one.
#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "formats/dates.hpp"
#include "formats/number_column.hpp"
#include "formats/table_model.hpp"
#include "results/direction.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// Seconds since 1970, or their thousandths, from 2008 to 2039.
bool is_a_moment(double number) {
    return (number > 1.2e9 && number < 2.2e9) || (number > 1.2e12 && number < 2.2e12);
}

class Inference {
public:
    Inference(const CsvRow& titles, std::span<const CsvRow> rows)
        : titles_(&titles), rows_(rows), roles_(roles_of_columns(titles, rows)) {}

    TableModel model() && {
        find_statuses();
        find_dates();
        find_numbers();
        for (NumberColumn& column : numbers_)
            column.value.judged = is_measurement(column) ? Judged::always : Judged::on_request;
        find_settings();
        find_swept_shares();
        find_name();
        find_numbered_tests();
        find_amounts_of_work();
        for (NumberColumn& column : numbers_) attach_if_spread(column);
        for (NumberColumn& column : numbers_) drop_if_extreme(column);
        list_values();
        list_traits();
        return std::move(model_);
    }

private:
    void find_statuses() {
        for (std::size_t at = 0; at < roles_.size(); ++at) {
            const std::optional<StatusColumn> status = StatusColumn::at(at, *titles_, rows_);
            if (!status) continue;
            model_.statuses.push_back(*status);
            roles_[at] = ColumnRole::context;
        }
        model_.subject = CsvTitles(*titles_)["metric"];
        model_.direction = DirectionColumn(*titles_, rows_);
        if (model_.direction.place() != no_column) roles_[model_.direction.place()] = ColumnRole::context;
    }

    // A date identifies nothing, whatever its title. Other text under the title of a time may be a result.
    void find_dates() {
        static const Regex has_digit(R"(\d)");
        for (std::size_t at = 0; at < roles_.size() && !rows_.empty(); ++at) {
            const std::string& text = text_in(rows_.front(), at);
            if (holds_numbers(rows_, at) || !has_digit.is_in(text)) continue;
            const bool is_date =
                moment_in(text, DateOrder::month_first) && text.find(':') != std::string::npos;
            if (is_date && roles_[at] == ColumnRole::parameter) roles_[at] = ColumnRole::context;
            if (!is_date) note_if_unread(at, text);
        }
    }

    // A "time" behind a "date" is that of the day.
    void note_if_unread(std::size_t at, const std::string& text) {
        static const Regex starts_as_a_number(R"(\A[~<> ]*\d+(?:\.\d+)?[^\d.])");
        const std::string& title = (*titles_)[at].text;
        const std::optional<ColumnRole> role = role_by_title(title);
        const bool is_a_result =
            (role == ColumnRole::time || role == ColumnRole::measure) && names_a_time(plain_title(title)) &&
            starts_as_a_number.is_in(text) &&
            (at == 0 || CsvTitles(*titles_)["date"] != at - 1 || plain_title(title) != "time");
        if (role == ColumnRole::time || is_a_result) model_.unread.push_back(at);
        if (is_a_result) model_.lost_time = at;
    }

    [[nodiscard]] bool is_titled_setting(std::size_t at) const {
        return role_by_title((*titles_)[at].text) == ColumnRole::parameter;
    }

    // It may be that of an input or of a product. The first is round, or else needed to tell rows apart.
    [[nodiscard]] bool is_a_measured_size(std::size_t at) const {
        if (at == 0 || plain_title((*titles_)[at].text) != "size" || !holds_numbers(rows_, at)) return false;
        std::vector<ColumnRole> roles = roles_;
        roles[at] = ColumnRole::measure;
        const NumberColumn column = number_column(at, *titles_, rows_);
        const auto is_round = [&](double number) {
            return std::fmod(number, 50) == 0 || is_whole_number(std::log2(number)) ||
                   (column.unit.empty() && number < 100 && std::fmod(number, number < 10 ? 1 : 10) == 0);
        };
        return !tells_rows_apart(at, roles, rows_) && !std::ranges::all_of(column.numbers, is_round);
    }

    // A column of units is that of the likeliest value, and of statistics that name nothing else.
    void find_numbers() {
        const std::size_t units = std::ranges::find(roles_, ColumnRole::unit) - roles_.begin();
        const auto likeliest = static_cast<std::size_t>(std::ranges::min_element(roles_) - roles_.begin());
        for (std::size_t at = 0; at < roles_.size(); ++at) {
            const bool is_guessed = roles_[at] == ColumnRole::parameter &&
                                    (!is_titled_setting(at) || is_a_measured_size(at)) &&
                                    holds_numbers(rows_, at);
            if (!is_value(roles_[at]) && !is_guessed) continue;
            NumberColumn& column = numbers_.emplace_back(number_column(at, *titles_, rows_));
            if (units < roles_.size() && (at == likeliest || (column.stem.empty() && column.unit.empty())))
                column.value.unit_place = units;
        }
    }

    // A title such as "value" says that it is one, although not which way is better.
    [[nodiscard]] bool is_measurement(const NumberColumn& column) const {
        if (column.statistic == Statistic::derived ||
            (column.unit.empty() && column.title == "time" && column.holds_only(is_a_moment)))
            return false;
        return column.has_direction || column.value.unit_place != no_column ||
               column.statistic == Statistic::percentile ||
               (column.statistic == Statistic::centre && column.stem.empty()) ||
               (column.title == "result" && numbers_.size() == 1);
    }

    [[nodiscard]] bool looks_set(const NumberColumn& column) const {
        if (!column.is_judged())
            return column.title != "result" && column.statistic != Statistic::derived &&
                   column.holds_only(has_few_digits) && !column.holds_only(is_a_moment);
        return !column.is_time() && !column.stem.empty() && column.holds_steps() &&
               tells_rows_apart(column.value.place, roles_, rows_);
    }

    // Tables put what was set before what was measured. A rate or a size may be either.
    void find_settings() {
        for (auto column = numbers_.begin(); column != numbers_.end(); ++column) {
            if (std::none_of(column + 1, numbers_.end(), std::mem_fn(&NumberColumn::is_judged))) return;
            const bool is_set = looks_set(*column);
            if (!is_set && column->is_judged() && column->is_time()) return;
            if (is_set) take_for_a_setting(*column);
        }
    }

    // A hit rate or a recall is set as often as it is measured, wherever it stands.
    void find_swept_shares() {
        for (NumberColumn& column : numbers_) {
            if (column.is_judged() && names_a_merit(column.title) && looks_set(column) &&
                std::ranges::count_if(numbers_, &NumberColumn::is_judged) > 1)
                take_for_a_setting(column);
        }
    }

    void take_for_a_setting(NumberColumn& column) {
        roles_[column.value.place] = ColumnRole::parameter;
        column.value.judged = Judged::on_request;
    }

    [[nodiscard]] bool is_version(std::size_t at) const {
        return snake_title((*titles_)[at].text).ends_with("version");
    }

    void find_name() {
        std::vector<ColumnRole> roles = roles_;
        for (std::size_t at = 0; at < roles.size(); ++at) {
            if (is_version(at)) roles[at] = ColumnRole::unit;
        }
        for (const StatusColumn& status : model_.statuses) roles[status.place()] = ColumnRole::unit;
        model_.name = name_column(roles, rows_);
        // Numbers that may be results make no name, or their rows could get lost unnoticed.
        if (!numbers_.empty() && numbers_.front().value.place == model_.name) model_.name = no_column;
    }

    // An "id" numbers either the runs of one test, or tests, whose results then lie far apart.
    void find_numbered_tests() {
        constexpr std::size_t most_tests = 100;
        constexpr double least_spread = 3;
        const std::size_t id = CsvTitles(*titles_)["id"];
        const auto first = std::ranges::find_if(numbers_, &NumberColumn::is_judged);
        if (id == no_column || model_.name != no_column || rows_.size() > most_tests ||
            first == numbers_.end() || first->numbers.empty())
            return;
        if (stats::quantile(first->numbers, 0.75) > least_spread * stats::quantile(first->numbers, 0.25))
            roles_[id] = ColumnRole::parameter;
    }

    // "iterations" of 10, 100 and 1000 say how much a row did, where 1, 2 and 3 only number the rows.
    void find_amounts_of_work() {
        for (std::size_t at = 0; at < roles_.size(); ++at) {
            if (roles_[at] != ColumnRole::context || contains(model_.statuses, at, &StatusColumn::place))
                continue;
            if (number_column(at, *titles_, rows_).holds_amounts_of_work())
                roles_[at] = ColumnRole::parameter;
        }
    }

    [[nodiscard]] ErrorColumn error_in(const NumberColumn& spread) const {
        static const Regex count(
            R"((?i)\A(?:(?:n|num)[ _]?)?(?:runs|samples|rounds|repetitions|repeats|reps|trials|count|cnt)\z)");
        ErrorColumn error{.place = spread.value.place, .unit = spread.value.unit};
        if (spread.statistic == Statistic::margin) error.standard_errors = standard_errors_in_a_margin;
        if (spread.statistic == Statistic::deviation) {
            error.standard_errors = standard_errors_in_a_deviation;
            error.count_place = column_like(*titles_, count);
        }
        return error;
    }

    // One that names nothing, such as "stddev", belongs to the nearest measurement before it, and to its kin.
    void attach_if_spread(NumberColumn& spread) {
        const bool is_share_of_faults = spread.title.starts_with("err") && spread.unit == "%";
        if (spread.statistic < Statistic::margin || spread.statistic > Statistic::standard_error ||
            is_share_of_faults)
            return;
        const NumberColumn* nearest = nullptr;
        for (const NumberColumn& each : numbers_) {
            if (spread.is_spread_of(each) && (nearest == nullptr || each.value.place < spread.value.place))
                nearest = &each;
        }
        if (nearest == nullptr) return;
        for (NumberColumn& each : numbers_) {
            if (spread.is_spread_of(each) && each.stem == nearest->stem &&
                each.value.error.place == no_column)
                each.value.error = error_in(spread);
        }
        spread.value.judged = Judged::on_request;
        spread.statistic = Statistic::derived;
    }

    // The least and the most of a measurement say more of the machine than of the code, but for the peak of
    // memory.
    void drop_if_extreme(NumberColumn& extreme) {
        static const Regex peak(R"(max.*(?:rss|mem|heap)|(?:rss|mem|heap).*max)");
        if (peak.is_in(extreme.title)) return;
        const auto is_its_measurement = [&](const NumberColumn& each) {
            return each.is_judged() && each.statistic <= Statistic::percentile &&
                   (extreme.stem.empty() || extreme.stem == each.stem);
        };
        if (extreme.statistic != Statistic::extreme || std::ranges::none_of(numbers_, is_its_measurement))
            return;
        extreme.value.judged = Judged::on_request;
        extreme.statistic = Statistic::derived;
    }

    void list_values() {
        for (const NumberColumn& column : numbers_) {
            if (column.is_judged() && (column.is_time() || column.stem.empty())) model_.lost_time = no_column;
            if (!column.is_judged() && !column.has_direction && column.statistic != Statistic::derived)
                model_.unknown.push_back(column.value.place);
        }
        const auto others = std::ranges::stable_partition(numbers_, &NumberColumn::is_judged);
        const bool is_alone = others.begin() - numbers_.begin() == 1;
        model_.values = transformed(numbers_, &NumberColumn::value);
        if (is_alone && !contains(model_.values, "value", &ValueColumn::metric))
            model_.values.front().metric = "value";
    }

    // What stands before the measurements is likelier to have been set, and text likelier than a number.
    void list_traits() {
        const std::size_t measurements = model_.judges_any() ? model_.values.front().place : roles_.size();
        std::vector<TraitColumn>& traits = model_.traits.emplace();
        for (std::size_t at = 0; at < roles_.size(); ++at) {
            const bool describes = roles_[at] == ColumnRole::parameter || roles_[at] == ColumnRole::name;
            if (describes && at != model_.name) traits.push_back({at, is_titled_setting(at)});
        }
        std::ranges::stable_sort(traits, {}, [&](const TraitColumn& trait) {
            return std::tuple(is_version(trait.place), trait.place > measurements && !trait.is_a_setting,
                              contains(model_.values, trait.place, &ValueColumn::place));
        });
    }

    const CsvRow* titles_;
    std::span<const CsvRow> rows_;
    std::vector<ColumnRole> roles_;
    std::vector<NumberColumn> numbers_;  // in the table's order
    TableModel model_;
};

}  // namespace

TableModel inferred_model(const CsvRow& titles, std::span<const CsvRow> rows) {
    return Inference(titles, rows).model();
}

}  // namespace regress::formats
