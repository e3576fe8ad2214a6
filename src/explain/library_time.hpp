#pragma once

#include <array>
#include <map>
#include <span>

#include "results/explanation.hpp"
#include "results/profile.hpp"

namespace regress::explain {

// The installed package that holds the function, by the name that it is imported by. Empty if there is none.
std::string package_of(const Frame& frame);

// The time that a function of the project spends in code that is not the project's, summed over the profiles
// of each side.
class LibraryTime {
public:
    using Sums = std::array<double, 2>;

    // `frames` lie beneath the function, outermost first.
    void add(std::span<const std::size_t> frames, const Profile& profile, double amount, std::size_t side);
    void add(const LibraryTime& other);

    // Those with a good part of the function's change, the largest first. A package's entry points say
    // little, so where one function within it has most of the change, the innermost such one stands for them.
    [[nodiscard]] std::vector<Callee> callees(double change, Sums profiles) const;

    // Those that only that side has, and that take a good part of the function's time there.
    [[nodiscard]] std::vector<std::string> kernels_only_of(std::size_t side, double time,
                                                           Sums profiles) const;

private:
    struct Inner {
        Sums sums{};
        double depths = 0;  // weighted by time
    };

    std::map<std::string, Sums> called_;
    std::map<std::string, std::string> packages_of_called_;
    std::map<std::string, Sums> kernels_;
    std::map<std::pair<std::string, std::string>, Inner> in_packages_;  // by package and name
};

}  // namespace regress::explain
