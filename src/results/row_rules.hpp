#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/row.hpp"
#include "util/errors.hpp"
#include "util/regex.hpp"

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

// Rows by their name, device and metric. What is left out takes all.
struct RowChoice {
    std::optional<Regex> name;
    std::string device;  // with or without its index
    std::string metric;

    [[nodiscard]] bool takes(const BenchmarkId& id, const std::string& metric_name) const;
};

// For the name itself, in which * stands for any text, and for all that lies below it after a slash.
Regex pattern_for_name(const std::string& name);

struct ThresholdRule {
    RowChoice rows;
    Threshold threshold;
};

struct Waiver {
    RowChoice rows;
    Verdict verdict = Verdict::regressed;
    std::optional<double> up_to;  // the largest change that is accepted
    std::string reason;
    std::string place;

    [[nodiscard]] bool covers(const Row& row) const;
};

}  // namespace regress::inline results
