// What every format says, and in which order. The texts hold users' text as it is.
#pragma once

#include <string>
#include <vector>

#include "results/document.hpp"

namespace regress::report {

// The comparison in it, or null for a history.
const Report* comparison_in(const Document& document);

// What a reader must know before all else: how the branch has changed the gate's own rules.
std::vector<std::string> lead_of(const Report& report);

// For a gate that passed, what it left open and what it could have missed. Otherwise nothing.
std::string gate_caveat(const Report& report);

// By verdict, and within one, the larger change for the worse first.
std::vector<const Row*> worst_first(const std::vector<Row>& rows);

// By their last change: regressions, then improvements, then those without any.
std::vector<const Trend*> worst_first(const std::vector<Trend>& series);

// Where there are many rows that say little, they are summed up.
struct FoldedRows {
    std::vector<const Row*> shown;  // the worst first, as in the other two
    std::vector<const Row*> inconclusive;
    std::vector<const Row*> unchanged;
};

FoldedRows fold(const std::vector<Row>& rows);

// The verdict's name, "waived", or nothing.
std::string verdict_word(const Row& row);

// "2 regressed, 17 unchanged."
std::string tally_of(const std::vector<Row>& rows);

// The means, what limits the result, and the notes. Details only if asked for.
std::vector<std::string> remarks_on(const Report& report, bool with_details);

// "42 runs on AMD EPYC (2 cores); threshold 2%, alpha 0.01." Empty if nothing of that is known.
std::string cost_of(const Report& report);

// Its name, and its metric and platform where they tell it from the others.
std::string title_of(const Trend& trend, const HistoryReport& report);

// A full id cut short; any other name as it is.
std::string commit_label(const std::string& commit);

}  // namespace regress::report
