#pragma once

#include <cstddef>
#include <optional>
#include <variant>
#include <vector>

#include "search/robust_fit.hpp"
#include "stats/paired_test.hpp"

namespace regress::search {

// A cause lies between its two points, and outside its parts.
struct Confirmation {
    PointPair points;
    std::vector<PointPair> parts;  // changes between those points that are not the candidate's own

    // A test of pairs, which can take more of them, or the result of one of single runs.
    std::variant<stats::PairedTest, TestResult> test;

    std::vector<double> a;  // as if it had had the parts' changes
    std::vector<double> b;
    std::size_t pairs_seen = 0;     // of all the search's pairs for these points
    std::optional<PointPair> drop;  // a later step that went the other way
    bool is_undone = false;         // by that step, so that the bad end lacks this change

    [[nodiscard]] TestResult result() const {
        const auto* paired = std::get_if<stats::PairedTest>(&test);
        return paired != nullptr ? paired->result() : std::get<TestResult>(test);
    }

    // The candidate's own change.
    [[nodiscard]] Contrast contrast() const { return apart_from(points, parts); }
};

// A candidate must exceed this share of the threshold, since code layout alone moves every commit a little.
inline constexpr double margin_of_threshold = 0.5;

}  // namespace regress::search
