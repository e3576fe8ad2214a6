#include "formats/number_column.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "results/direction.hpp"
#include "results/units.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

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
    if (column.title.ends_with("_ratio") && names_a_merit(column.title)) column.statistic = Statistic::none;
    if (column.title.ends_with("std_err") || column.title.ends_with("std_error"))
        column.statistic = Statistic::standard_error;
}

// A bound or a moment, whatever its unit.
bool is_no_outcome(const NumberColumn& column) {
    static const Regex word(
        R"(\A(?:threshold|limit|budget|target|timeout)_|timestamp|(?:threshold|limit|budget)(?:_[a-z]{1,3})?\z)");
    return word.is_in(column.title);
}

bool is_a_width(double bits) {
    return bits >= 4 && is_whole_number(std::log2(bits));
}

constexpr double least_step = 1.4;

bool lie_in_wide_steps(const std::set<double>& steps) {
    const auto are_close = [](double one, double next) { return next < least_step * one; };
    return std::ranges::adjacent_find(steps, are_close) == steps.end();
}

// Such as 0.5, 0.9 and 0.99, which close in on the whole.
bool are_steps_of_a_share(const std::set<double>& steps) {
    const double whole = *steps.rbegin() <= 1 ? 1 : 100;
    std::set<double> rests;
    for (const double step : steps) rests.insert(whole - step);
    const auto is_round = [&](double step) { return std::abs(std::remainder(step / whole, 0.05)) < 1e-9; };
    return std::ranges::all_of(steps, is_round) || lie_in_wide_steps(steps) ||
           (*steps.rbegin() <= whole && lie_in_wide_steps(rests));
}

}  // namespace

bool NumberColumn::is_time() const {
    return conversion(unit, "s") || names_a_time(title);
}

bool NumberColumn::holds_steps() const {
    if (!holds_only(has_few_digits)) return false;
    const std::set<double> steps(numbers.begin(), numbers.end());
    if (names_a_merit(title)) return are_steps_of_a_share(steps);
    const double stride = *steps.rbegin() >= least_step * *steps.begin() ? 5 : 10;
    const auto is_round = [&](double number) { return std::fmod(number, stride) == 0; };
    return *steps.begin() > 0 && (std::ranges::all_of(steps, is_round) || lie_in_wide_steps(steps));
}

// A title in the plural counts something. Under "iteration", even steps are points within one long run.
bool NumberColumn::holds_amounts_of_work() const {
    static const Regex work(
        R"((?:\A|_)(?:iter(?:ation)?s|runs|rep(?:eat|etition)?s|rounds|samples|trials)\z)");
    if (!holds_only(is_whole_number)) return false;
    const std::set<double> steps(numbers.begin(), numbers.end());
    const auto count = static_cast<double>(steps.size());
    const double least = *steps.begin();
    const double most = *steps.rbegin();
    if (least <= 0 || most <= count) return false;
    if (work.is_in(title)) return holds_steps() || (most >= 2 * least && most - least >= 2 * count);
    return title.starts_with("iter") && holds_steps() && most > 2 * count * least &&
           most >= 2 * *std::next(steps.rbegin());
}

bool NumberColumn::is_spread_of(const NumberColumn& measured) const {
    if (!measured.is_judged() || measured.statistic > Statistic::centre) return false;
    if (!stem.empty() && stem != measured.stem) return false;
    if (measured.statistic == Statistic::centre) return true;
    // std_sort may be another sort, and a whole "error" a count.
    if (title.starts_with("std_") && !stem.empty()) return false;
    return !title.starts_with("err") || !unit.empty() || !holds_only(is_whole_number);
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
    column.has_direction = !direction_of({column.unit, title}).is_assumed && !is_no_outcome(column);
    // That of the arithmetic, such as 16 or 32 bits.
    if (column.title == "precision" && column.unit.empty() && column.holds_only(is_a_width))
        column.has_direction = false;
    return column;
}

bool names_a_time(const std::string& title) {
    static const Regex time(R"(time|timing|latenc|duration|elapsed)");
    return time.is_in(title);
}

bool is_whole_number(double number) {
    return number == std::floor(number);
}

bool has_few_digits(double number) {
    return is_whole_number(number) || parse_number(fmt::format("{:.3g}", number)) == number;
}

}  // namespace regress::formats
