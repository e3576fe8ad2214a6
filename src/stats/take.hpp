#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace regress::stats {

// What to make of the several values of one run.
class Take {
public:
    // The last.
    Take() = default;

    // Absent unless it is last, first, median, mean, min, max, sum, or p and a number up to 100.
    static std::optional<Take> named(std::string_view name);

    [[nodiscard]] bool is_last() const { return kind_ == Kind::last; }

    // There is at least one.
    [[nodiscard]] double of(std::span<const double> values) const;

private:
    enum class Kind : unsigned char { last, first, mean, sum, quantile };

    explicit Take(Kind kind, double share = 0) : kind_(kind), share_(share) {}

    Kind kind_ = Kind::last;
    double share_ = 0;
};

}  // namespace regress::stats
