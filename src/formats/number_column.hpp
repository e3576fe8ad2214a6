// What a column of numbers says of itself, by its title and its cells.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/table_model.hpp"

namespace regress::formats {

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

struct NumberColumn {
    ValueColumn value;
    std::string title;  // as words
    std::string stem;   // those of them that are neither a statistic nor a unit
    Statistic statistic = Statistic::none;
    std::string unit;  // of its title, or else of its first number
    std::vector<double> numbers;
    bool has_direction = false;

    [[nodiscard]] bool is_time() const;
    [[nodiscard]] bool is_judged() const { return value.judged == Judged::always; }
    [[nodiscard]] bool holds_only(bool (*test)(double)) const {
        return !numbers.empty() && std::ranges::all_of(numbers, test);
    }

    // Those of a sweep are round or far apart, and repeated measurements are hardly ever either.
    [[nodiscard]] bool holds_steps() const;
    // Whether it says how much each row did, and does not just number the rows.
    [[nodiscard]] bool holds_amounts_of_work() const;
    // Whether it only says how uncertain that measurement is.
    [[nodiscard]] bool is_spread_of(const NumberColumn& measured) const;
};

NumberColumn number_column(std::size_t place, const CsvRow& titles, std::span<const CsvRow> rows);

// The title is in lower case.
bool names_a_time(const std::string& title);

bool is_whole_number(double number);
bool has_few_digits(double number);

}  // namespace regress::formats
