// Makes an explanation's rows add up.
#pragma once

#include "results/explanation.hpp"

namespace regress::explain {

// Gives what the rows leave of A's and B's whole amounts to a row of its own, and each row its share.
void share_out(Explanation& explanation, double a, double b);

// The same for the amounts that plain runs had. Threads add up in a profile and a profiler slows the program,
// so where the functions would explain more than the change, all amounts shrink by one factor.
void fit_to_plain_runs(Explanation& explanation, double a, double b);

}  // namespace regress::explain
