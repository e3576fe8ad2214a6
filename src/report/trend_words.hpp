// What every format says of a history. The texts hold users' text as it is.
#pragma once

#include <string>

#include "results/trend.hpp"

namespace regress::report {

// "2 changes and 1 creep in 17 series; threshold 2%."
std::string tally_of(const HistoryReport& report);

// "regressed", "regressed gradually", "jumped" or "moved".
std::string change_word(const Trend& trend, const TrendChange& change);

// Why the code may not be to blame. Empty for a plain change.
std::string doubt_about(const Trend& trend, const TrendChange& change);

// "regressed at 1a2b3c4d5e: +5.9%, 10.1 ms → 10.7 ms".
std::string change_sentence(const Trend& trend, const TrendChange& change);

std::string shared_sentence(const SharedMove& move, const HistoryReport& report);

// Whether it has changes, and the shared moves tell of them all.
bool only_moved_with_others(const Trend& trend);

// The outcome of --fail-within, or nothing.
std::string recent_sentence(const HistoryReport& report);

}  // namespace regress::report
