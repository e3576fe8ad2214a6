#include "measure/printed_unit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "measure/printed_time.hpp"
#include "results/direction.hpp"
#include "results/units.hpp"

namespace regress::measure {
namespace {

std::optional<double> multiple_named(std::string_view word) {
    static const std::map<std::string_view, double> multiples{{"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}};
    const auto found = multiples.find(word);
    return found != multiples.end() ? std::optional(found->second) : std::nullopt;
}

// "it/s" for "s/it". Progress bars turn their unit over when it falls below one.
std::string turned_over(const std::string& unit) {
    const std::size_t slash = unit.find('/');
    return slash == std::string::npos ? "" : unit.substr(slash + 1) + "/" + unit.substr(0, slash);
}

// Of a word that is not known: "1 step" and "2 steps" are on one scale.
std::string singular_of(const std::string& word) {
    return word.size() > 2 && word.ends_with('s') ? word.substr(0, word.size() - 1) : word;
}

// A time where a rate was named, or the reverse.
bool is_opposite_of(const std::string& unit, const std::string& word) {
    static const Regex rate(R"((?i)/s(?:ec)?\z|\A[qrtf]ps\z)");
    const Direction named = direction_of({unit});
    return (seconds_in(word) || rate.is_in(word)) && !named.is_assumed &&
           direction_of({word}).better != named.better;
}

// Absent if what follows the number says nothing of that unit.
std::optional<double> value_in(const std::string& unit, double number, const Printed& printed) {
    if (printed.unit.empty()) return std::nullopt;
    const std::string word = short_time_unit(printed.unit);
    if (const auto factor = conversion(word, short_time_unit(unit))) return number * *factor;
    if (const auto factor = conversion(turned_over(word), unit)) return *factor / number;
    const std::optional<double> time = parse_time(printed.number + printed.unit);
    if (const auto seconds = seconds_in(unit)) return time ? std::optional(*time / *seconds) : std::nullopt;
    const std::optional<double> multiple = multiple_named(printed.unit.substr(0, 1));
    if (!multiple || (printed.unit.size() > 1 && printed.unit.substr(1) != unit)) return std::nullopt;
    // The user's unit may be a multiple too, as in 512M with MB, or 1.5G with Mops/s.
    const std::optional<double> own =
        printed.unit.size() == 1 ? multiple_named(unit.substr(0, 1)) : std::nullopt;
    return number * *multiple / own.value_or(1);
}

// As wc and du print after a number: a file's name, a digest, or a word that the command was given.
bool is_a_name(const std::string& word, const std::vector<std::string>& command) {
    static const Regex of_a_file(R"([.\d_])");
    static const Regex words(R"([\w./]+)");
    if (word.empty() || word.find('/') != std::string::npos || multiple_named(word) ||
        seconds_in(short_time_unit(word)) || conversion(word, "B"))
        return false;
    return of_a_file.is_in(word) || std::ranges::any_of(command, [&](const std::string& text) {
               return std::ranges::any_of(words.find_all(text),
                                          [&](const Regex::Groups& found) { return found[0] == word; });
           });
}

std::string advice_on_number(const std::string& number) {
    std::string advice = "the first group must be a number of zero or more";
    if (number.find(',') == std::string::npos) return advice;
    return advice +
           "; for a decimal comma, try --run-env LC_ALL=C. If commas part thousands, take them into the "
           "group, or pipe "
           "the output through tr -d , where one could be either. If one parts two numbers, put it beside "
           "the group";
}

}  // namespace

PrintedUnit::Reading PrintedUnit::read(Printed printed, const std::vector<std::string>& command) {
    if (!printed.has_own_unit && printed.unit != unit_ && is_a_name(printed.unit, command))
        printed.unit.clear();
    const double number = parse_number(printed.number).value_or(-1);
    if (number < 0) return {.problem = advice_on_number(printed.number)};
    if (unit_.empty()) return read_without_unit(number, printed);
    const std::optional<double> value = value_in(unit_, number, printed);
    if (value ? !std::isfinite(*value) : printed.has_own_unit)
        return {.problem = fmt::format(
                    "that cannot be given in {}; correct --unit, or leave the unit out of the group", unit_)};
    if (!value && is_opposite_of(unit_, short_time_unit(printed.unit)))
        return {.problem =
                    fmt::format("it is in {}, which cannot be given in {}; give each value its own --unit",
                                printed.unit, unit_)};
    return on_scale(value.value_or(number) * seconds_in(unit_).value_or(1),
                    {value ? "" : singular_of(printed.unit), printed.unit});
}

// A number alone stays as it is printed, which is only right while its unit stays too.
PrintedUnit::Reading PrintedUnit::read_without_unit(double number, const Printed& printed) {
    std::string base;
    double size = multiple_named(printed.unit).value_or(1);
    for (const char* unit : {"s", "B", "B/s"}) {
        const std::optional<double> factor =
            printed.unit.empty() ? std::nullopt : conversion(short_time_unit(printed.unit), unit);
        if (factor) std::tie(base, size) = std::pair(unit, *factor);
    }
    const std::optional<double> time = parse_time(printed.number + printed.unit);
    if (printed.has_own_unit) {
        if (time || !base.empty() || size > 1) return {time.value_or(number * size)};
        return {.problem = "its unit is not known; name it with --unit, or leave it out of the group"};
    }
    const bool is_known = !base.empty() || size > 1;
    return on_scale(number,
                    {is_known ? fmt::format("{} {}", size, base) : singular_of(printed.unit), printed.unit});
}

// No list of units is complete, so any word that changes may be one.
PrintedUnit::Reading PrintedUnit::on_scale(double value, const Scale& scale) {
    if (!first_) first_ = scale;
    if (first_->name == scale.name) return {value};
    return {.problem =
                fmt::format("its unit has changed from '{}' to '{}'; {}. If that word is no unit, end the "
                            "group with a space, like '([0-9.]+ )'",
                            first_->word, scale.word,
                            unit_.empty() ? "give --unit, and each value is converted to that"
                                          : "have the program print it in " + unit_)};
}

}  // namespace regress::measure
