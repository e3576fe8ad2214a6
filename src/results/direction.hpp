// Which way a metric is better, as far as its words say.
#pragma once

#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "results/note.hpp"
#include "results/row.hpp"

namespace regress::inline results {

struct Direction {
    Better better = Better::lower;
    bool is_assumed = true;
};

// From a unit, then from the metric's titles, and last from the benchmark's name, which may only say what
// ran. The first that says anything decides: a rate is better high, and a time, a size or a count of work
// low.
Direction direction_of(std::initializer_list<std::string_view> unit_and_titles,
                       std::string_view benchmark = "");

// A share or a count of what went well, such as an accuracy or a hit rate.
bool names_a_merit(std::string_view title);

// From words such as "higher is better".
std::optional<Better> stated_better(std::string_view words);

inline Better opposite_of(Better better) {
    return better == Better::lower ? Better::higher : Better::lower;
}

// What --better does to the rows of a job. It is meant for those of unknown direction if there are any, and
// no one way suits both times and rates. So it overrides a known direction only if all rows have that one.
class BetterOption {
public:
    explicit BetterOption(std::optional<Better> asked) : asked_(asked) {}

    void add_row(Direction own) { ways_.insert(own.is_assumed ? std::nullopt : std::optional(own.better)); }

    // Once all rows are added.
    [[nodiscard]] Better for_row(Direction own) const {
        return own.is_assumed || ways_.size() < 2 ? asked_.value_or(own.better) : own.better;
    }

private:
    std::optional<Better> asked_;
    std::set<std::optional<Better>> ways_;
};

// A name such as load_s, tok_s or ops_sec may hold seconds, or something for each second.
struct NameEnding {
    bool is_doubtful = false;
    std::string rate;  // its unit, such as "tok/s"; empty unless it is one
};

NameEnding ending_of(std::string_view name);

Note note_on_assumed_direction(const Metric& metric);

}  // namespace regress::inline results
