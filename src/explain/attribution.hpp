// Which functions a change lies in, with an error rate.
#pragma once

#include <map>

#include "explain/function_table.hpp"
#include "stats/alpha.hpp"
#include "stats/paired_test.hpp"

namespace regress::explain {

struct AttributionParams {
    double threshold = 0.02;  // of the row
    double alpha = 0.01;      // for all the verdicts together
    double ratio = 1;         // of the row, as runs without a profiler gave it
};

// For profiles that were taken in randomised pairs. A function becomes a candidate once the pairs so far
// point to it, and is tested only on the pairs that follow. So alpha is spent on a few functions, and not on
// all.
class Attribution {
public:
    Attribution(const AttributionParams& params, std::uint64_t seed)
        : params_(params), alpha_(params.alpha), random_(seed) {}

    void add(const Profile& a, const Profile& b, stats::Order order);

    [[nodiscard]] std::size_t pairs() const { return table_.totals(0).size(); }

    // Whether more pairs would be wasted.
    [[nodiscard]] bool settled() const { return is_settled_; }

    // There is a pair or more.
    [[nodiscard]] Explanation result(const EditTest& is_edited = none_is_edited) const;

    // B's whole time over A's in the profiles, if that is clearly not what the runs without a profiler
    // showed.
    [[nodiscard]] std::optional<double> distorted_ratio() const;

private:
    [[nodiscard]] std::vector<double> differences_of(const FunctionTable::Group& group) const;
    [[nodiscard]] stats::TestParams test_for(double change);
    void choose_candidates();
    bool follow_spread(const FunctionTable::Group& changed, std::vector<double>& rest);

    AttributionParams params_;
    stats::Alpha alpha_;
    stats::Random random_;
    FunctionTable table_;
    double scale_ = 0;  // the time of a whole run
    double least_ = 0;  // the smallest change of a function that matters
    std::map<FunctionTable::Group, stats::PairedTest> candidates_;
    std::optional<std::pair<FunctionTable::Subtree, stats::PairedTest>>
        spread_;  // leaves out all that has changed
    bool is_settled_ = false;
};

// For stored profiles, of which each side has one or more. With only one, nothing is tested.
Explanation explain_stored(const FunctionTable& table, const AttributionParams& params);

}  // namespace regress::explain
