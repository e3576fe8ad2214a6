// What the columns of an unknown table mean. No column is picked as the result: each measurement is one.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <tuple>

#include "formats/dates.hpp"
#include "formats/table_model.hpp"
#include "results/direction.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// What a title's words say of the statistic in its column. Where they say several things, the last wins.
enum class Statistic : std::uint8_t {
    none,
    centre,
    percentile,
    margin,
    deviation,
    standard_error,
    extreme,
    derived
};

Statistic statistic_named(const std::string& word) {
    static const std::vector<std::pair<Regex, Statistic>> statistics{
        {Regex(R"(\A(?:mean|avg|average|median|value|score)\z)"), Statistic::centre},
        {Regex(R"(\A(?:p\d\d+|percentile)\z)"), Statistic::percentile},
        {Regex(R"(\A(?:err|error|ci\d*|moe|margin|±)\z)"), Statistic::margin},
        {Regex(R"(\A(?:std|stdd?ev|sd|dev|deviation|mad)\z)"), Statistic::deviation},
        {Regex(R"(\A(?:sem|se|stderr)\z)"), Statistic::standard_error},
        {Regex(R"(\A(?:m(?:in|ax)(?:imum)?|fastest|slowest|best|worst|low(?:er)?|high|upper|q[13])\z)"),
         Statistic::extreme},
        {Regex(R"(\A(?:var|variance|iqr|cv|ratio|relative|change|delta|diff)\z)"), Statistic::derived}};
    for (const auto& [pattern, statistic] : statistics) {
        if (pattern.is_in(word)) return statistic;
    }
    return Statistic::none;
}

bool names_a_time(const std::string& title) {
    static const Regex time(R"(time|timing|latenc|duration|elapsed)");
    return time.is_in(title);
}

struct NumberColumn {
    ValueColumn value;
    std::string title;  // as words
    std::string stem;   // those of them that are neither a statistic nor a unit
    Statistic statistic = Statistic::none;
    std::string unit;  // of its title, or else of its first number
    std::vector<double> numbers;
    bool has_direction = false;

    [[nodiscard]] bool is_time() const { return conversion(unit, "s") || names_a_time(title); }
    [[nodiscard]] bool is_judged() const { return value.judged == Judged::always; }
    [[nodiscard]] bool holds_only(bool (*test)(double)) const {
        return !numbers.empty() && std::ranges::all_of(numbers, test);
    }
};

void read_title(const std::string& written, NumberColumn& column) {
    static const Regex brackets(R"([(\[][^)\]]*[)\]]\z)");
    // As in "99%", "99% Line" and "99.9th pct".
    static const Regex percentile(R"((?i)\A(\d\d)(?:\.\d+)?(?: ?%|th)(?: ?(?:line|pct|ile|percentile))?)");
    std::string bare = written;
    percentile.replace_all(bare, R"(p\1)");
    brackets.replace_all(bare, "");
    column.title = snake_title(std::string(trim(bare)));
    for (const std::string& word : split(column.title, '_')) {
        const Statistic statistic = statistic_named(word);
        column.statistic = std::max(column.statistic, statistic);
        if (statistic == Statistic::none && !seconds_in(word)) column.stem += word;
    }
    if (column.title.ends_with("std_err") || column.title.ends_with("std_error"))
        column.statistic = Statistic::standard_error;
}

NumberColumn number_column(std::size_t place, const CsvRow& titles, std::span<const CsvRow> rows) {
    const std::string& title = titles[place].text;
    NumberColumn column{.value = {.place = place, .metric = title, .unit = unit_in_title(title)}};
    read_title(title, column);
    for (const CsvRow& row : rows) {
        CsvCell cell{text_in(row, place)};
        take_error(cell);
        const std::string attached = take_unit(cell);
        const std::optional<double> number = parse_written_number(cell.text);
        if (!number) continue;
        column.numbers.push_back(*number);
        if (column.unit.empty()) column.unit = attached;
    }
    if (!column.value.unit.empty()) column.unit = column.value.unit;
    column.has_direction = !direction_of({column.unit, title}).is_assumed;
    return column;
}

bool is_whole_number(double number) {
    return number == std::floor(number);
}

// Seconds since 1970, or their thousandths, from 2008 to 2039.
bool is_a_moment(double number) {
    return (number > 1.2e9 && number < 2.2e9) || (number > 1.2e12 && number < 2.2e12);
}

// The steps of a sweep are round or far apart, and repeated measurements are hardly ever either.
bool are_steps(const std::vector<double>& numbers) {
    constexpr double least_step = 1.4;
    const std::set<double> steps(numbers.begin(), numbers.end());
    const auto is_round = [](double number) { return std::fmod(number, 10) == 0; };
    const auto are_close = [](double one, double next) { return next < least_step * one; };
    return !steps.empty() && *steps.begin() > 0 && std::ranges::all_of(steps, is_whole_number) &&
           (std::ranges::all_of(steps, is_round) ||
            std::ranges::adjacent_find(steps, are_close) == steps.end());
}

// A title in the plural counts something. Under "iteration", even steps are points within one long run.
bool are_amounts(const NumberColumn& column) {
    static const Regex work(
        R"((?:\A|_)(?:iter(?:ation)?s|runs|rep(?:eat|etition)?s|rounds|samples|trials)\z)");
    if (!column.holds_only(is_whole_number)) return false;
    const std::set<double> steps(column.numbers.begin(), column.numbers.end());
    const auto count = static_cast<double>(steps.size());
    const double least = *steps.begin();
    const double most = *steps.rbegin();
    if (least <= 0 || most <= count) return false;
    if (work.is_in(column.title))
        return are_steps(column.numbers) || (most >= 2 * least && most - least >= 2 * count);
    return column.title.starts_with("iter") && are_steps(column.numbers) && most > 2 * count * least &&
           most >= 2 * *std::next(steps.rbegin());
}

bool has_few_digits(double number) {
    return is_whole_number(number) || parse_number(fmt::format("{:.3g}", number)) == number;
}

// Whether it only says how uncertain that measurement is.
bool is_spread_of(const NumberColumn& spread, const NumberColumn& measured) {
    if (!measured.is_judged() || measured.statistic > Statistic::centre) return false;
    if (!spread.stem.empty() && spread.stem != measured.stem) return false;
    if (measured.statistic == Statistic::centre) return true;
    // std_sort may be another sort, and a whole "error" a count.
    if (spread.title.starts_with("std_") && !spread.stem.empty()) return false;
    return !spread.title.starts_with("err") || !spread.unit.empty() || !spread.holds_only(is_whole_number);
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
        const DirectionColumn direction(*titles_);
        if (std::ranges::none_of(rows_, [&](const CsvRow& row) { return direction.of(row).has_value(); }))
            return;
        model_.direction = direction;
        roles_[direction.place()] = ColumnRole::context;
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
        const auto is_round = [](double number) {
            return (number < 1000 && is_whole_number(number)) || std::fmod(number, 100) == 0 ||
                   std::fmod(number, 256) == 0;
        };
        return !tells_rows_apart(at, roles, rows_) &&
               !std::ranges::all_of(number_column(at, *titles_, rows_).numbers, is_round);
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
               ((column.statistic == Statistic::centre || column.statistic == Statistic::percentile) &&
                column.stem.empty()) ||
               (column.title == "result" && numbers_.size() == 1);
    }

    [[nodiscard]] bool looks_set(const NumberColumn& column) const {
        if (!column.is_judged())
            return column.title != "result" && column.statistic != Statistic::derived &&
                   column.holds_only(has_few_digits) && !column.holds_only(is_a_moment);
        return !column.is_time() && !column.stem.empty() && are_steps(column.numbers) &&
               tells_rows_apart(column.value.place, roles_, rows_);
    }

    // Tables put what was set before what was measured. A rate or a size may be either.
    void find_settings() {
        for (auto column = numbers_.begin(); column != numbers_.end(); ++column) {
            const std::size_t at = column->value.place;
            if (std::none_of(column + 1, numbers_.end(), std::mem_fn(&NumberColumn::is_judged))) return;
            const bool is_set = looks_set(*column);
            if (!is_set && column->is_judged() && column->is_time()) return;
            if (!is_set) continue;
            roles_[at] = ColumnRole::parameter;
            column->value.judged = Judged::on_request;
        }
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
            const NumberColumn column = number_column(at, *titles_, rows_);
            if (are_amounts(column)) roles_[at] = ColumnRole::parameter;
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
            if (is_spread_of(spread, each) && (nearest == nullptr || each.value.place < spread.value.place))
                nearest = &each;
        }
        if (nearest == nullptr) return;
        for (NumberColumn& each : numbers_) {
            if (is_spread_of(spread, each) && each.stem == nearest->stem &&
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
