// Which way a metric is better, as far as its words say.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "results/note.hpp"
#include "results/row.hpp"

namespace regress::inline results {

struct Direction {
    Better better = Better::lower;
    bool is_assumed = true;
};

// From a unit, and then from names. The first that says anything decides: a rate is better high, and a time,
// a size or a count of work low.
Direction direction_of(std::initializer_list<std::string_view> unit_and_names);

// A name such as load_s, tok_s or ops_sec may hold seconds, or something for each second.
struct NameEnding {
    bool is_doubtful = false;
    std::string rate;  // its unit, such as "tok/s"; empty unless it is one
};

NameEnding ending_of(std::string_view name);

Note note_on_assumed_direction(const Metric& metric);

}  // namespace regress::inline results
