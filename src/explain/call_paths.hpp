#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <vector>

namespace regress::explain {

// The time of each profile by the chain of the project's functions that led to it. A function is a number
// here.
class CallPaths {
public:
    using Functions = std::set<std::size_t>;

    // What lies in and beneath a function, but not in some others themselves.
    struct Subtree {
        std::size_t root = 0;
        Functions left_out;

        auto operator<=>(const Subtree&) const = default;
    };

    struct Beneath {
        std::array<double, 2> means{};  // over the profiles of each side
        double distance = 0;            // in calls, to the function that took the time

        [[nodiscard]] double change() const { return means[1] - means[0]; }
    };

    void begin_profile(std::size_t side) { profiles_.at(side).emplace_back(); }

    // To the side's last profile. Outermost first.
    void add(const std::vector<std::size_t>& path, double amount, std::size_t side);

    // One for each profile of the side.
    [[nodiscard]] std::vector<double> times_of(const Subtree& subtree, std::size_t side) const;

    // For each function, the part of those functions' own time that lies beneath it.
    [[nodiscard]] std::map<std::size_t, Beneath> callers_of(const Functions& functions) const;

    // The same for the time of all other functions, in which a function's own counts too.
    [[nodiscard]] std::map<std::size_t, Beneath> subtrees_without(const Functions& functions) const;

private:
    [[nodiscard]] std::map<std::size_t, Beneath> beneath(const Functions& functions, bool are_wanted) const;

    std::map<std::vector<std::size_t>, std::size_t> numbers_;
    std::vector<std::array<double, 2>> sums_;  // by number
    std::array<std::vector<std::vector<std::pair<std::size_t, double>>>, 2> profiles_;
};

}  // namespace regress::explain
