// The gate's decision, as a pure function of its plan and its rows.
//
// - Each benchmark of the branch's config and of the base's has an entry, which starts without an outcome.
// - Only rows or a known reason to skip give it one. An entry that gets neither fails the gate, so nothing
// passes by being forgotten.
// - An inconclusive row passes only if its samples rule out a slowdown of `rule_out`.
#pragma once

#include "results/report.hpp"
#include "results/row_rules.hpp"

namespace regress::ci {

struct GatePlan {
    std::vector<std::string> benchmarks;  // of the branch, by label
    std::vector<std::string> removed;     // those that only the base has
    std::string base_config_error;
    std::string place_left;               // the base's `via`, where the branch has another
    std::vector<std::string> unrecorded;  // of the benchmarks: the base has them, and the baseline does not
    std::vector<std::string> rule_changes;
    std::vector<Waiver> waivers;
    std::optional<double> rule_out;
    bool has_typed_filter = false;  // which may leave a whole benchmark out
    bool is_strict = false;
};

// Makes it a gate's report: applies the waivers, gives each benchmark its outcome, and says what would make
// it pass.
void close_gate(Report& report, const GatePlan& plan);

}  // namespace regress::ci
