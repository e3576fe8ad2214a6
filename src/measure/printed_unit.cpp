#include "measure/printed_unit.hpp"

#include <fmt/core.h>

#include <tuple>

#include "results/units.hpp"

namespace regress::measure {
namespace {

std::optional<double> multiple_named(std::string_view word) {
    static const std::map<std::string_view, double> multiples{{"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}};
    const auto found = multiples.find(word);
    return found != multiples.end() ? std::optional(found->second) : std::nullopt;
}

// Absent if what follows the number says nothing of that unit.
std::optional<double> value_in(const std::string& unit, double number, const Printed& printed) {
    if (printed.unit.empty()) return std::nullopt;
    if (const auto factor = conversion(printed.unit, unit)) return number * *factor;
    const std::optional<double> time = parse_time(printed.number + printed.unit);
    if (const auto seconds = seconds_in(unit)) return time ? std::optional(*time / *seconds) : std::nullopt;
    const std::optional<double> multiple = multiple_named(printed.unit.substr(0, 1));
    if (!multiple || (printed.unit.size() > 1 && printed.unit.substr(1) != unit)) return std::nullopt;
    // The user's unit may be a multiple too, as in 512M with MB, or 1.5G with Mops/s.
    const std::optional<double> own =
        printed.unit.size() == 1 ? multiple_named(unit.substr(0, 1)) : std::nullopt;
    return number * *multiple / own.value_or(1);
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

PrintedUnit::Reading PrintedUnit::read(const Printed& printed) {
    const double number = parse_number(printed.number).value_or(-1);
    if (number < 0) return {.problem = advice_on_number(printed.number)};
    if (unit_.empty()) return read_without_unit(number, printed);
    const std::optional<double> value = value_in(unit_, number, printed);
    if (!value && printed.has_own_unit)
        return {.problem = fmt::format(
                    "that cannot be given in {}; correct --unit, or leave the unit out of the group", unit_)};
    return {value.value_or(number) * seconds_in(unit_).value_or(1)};
}

// A number alone stays as it is printed, which is only right while its unit stays too.
PrintedUnit::Reading PrintedUnit::read_without_unit(double number, const Printed& printed) {
    std::string base;
    double size = multiple_named(printed.unit).value_or(1);
    for (const char* unit : {"s", "B", "B/s"}) {
        const std::optional<double> factor =
            printed.unit.empty() ? std::nullopt : conversion(printed.unit, unit);
        if (factor) std::tie(base, size) = std::pair(unit, *factor);
    }
    const std::optional<double> time = parse_time(printed.number + printed.unit);
    if (printed.has_own_unit) {
        if (time || !base.empty() || size > 1) return {time.value_or(number * size)};
        return {.problem = "its unit is not known; name it with --unit, or leave it out of the group"};
    }
    if (time && base.empty()) std::tie(base, size) = std::pair("s", 0.0);  // of several parts, such as 1m30s
    const auto& [first, its_size] = first_seen_.try_emplace(base, printed.unit, size).first->second;
    if (size == its_size) return {number};
    return {.problem = fmt::format(
                "its unit has changed from '{}' to '{}'; give --unit, and each value is converted to that",
                first, printed.unit)};
}

}  // namespace regress::measure
