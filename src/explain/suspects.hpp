// A guess at the functions behind a change, from a few profiles. It has no error rate: it only chooses where
// to look first.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "results/profile.hpp"

namespace regress::explain {

struct Suspect {
    Frame function;          // as B has it, or else as A had it, without its line
    double share = 0;        // of the change
    bool is_caller = false;  // that share lies in the project's functions which it calls
};

// Of two or more pairs of A's profile and B's, whose times differ by `ratio` without a profiler. The largest
// share comes first.
std::vector<Suspect> suspects_in(std::span<const std::pair<Profile, Profile>> pairs, double ratio);

// The same for the installed packages, each of which stands as one function.
std::vector<Suspect> suspect_packages_in(std::span<const std::pair<Profile, Profile>> pairs, double ratio);

}  // namespace regress::explain
