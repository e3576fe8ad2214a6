#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/errors.hpp"

namespace regress::inline results {

// The smallest change that matters: a share of A, and for times and sizes also an amount. A change has to
// reach both.
struct Threshold {
    struct Amount {
        double value = 0;
        std::string unit;

        bool operator==(const Amount&) const = default;
    };

    std::optional<double> share;
    std::vector<Amount> amounts;

    // From texts such as "2%", "10ns" and "4 KiB". Throws OptionError for any other, or for two of one kind.
    static Threshold parse(const std::vector<std::string>& texts, const Place& place);

    // Absent if no amount is of that unit's kind.
    [[nodiscard]] std::optional<double> amount_in(std::string_view unit) const;
};

// The share, or the amount as a share of `level` if that is more.
double share_at(double level, double share, double amount);

}  // namespace regress::inline results
