// What a config says about some rows only.
#pragma once

#include <optional>
#include <string>

#include "results/row.hpp"
#include "results/threshold.hpp"
#include "util/regex.hpp"

namespace regress::inline results {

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
